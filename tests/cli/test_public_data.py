"""Each public data set trains with no options. These skip without NEUROPULSE_DATA."""

import json

import pytest

LEAKS = {"id", "label", "difficulty", "srcip", "src_ip", "src ip", "stime", "attempted category"}


@pytest.fixture(scope="module")
def brief(folder, quick):
    path = folder / "brief.toml"
    path.write_text(quick[1].read_text().replace("rounds = 3", "rounds = 1"))
    return ("--config", path)


@pytest.mark.parametrize(
    ("name", "features", "classes"),
    [
        ("nsl-kdd/KDDTest+.txt", 41, 5),
        ("nsl-kdd/KDDTest-21.arff", 41, 2),
        ("unsw-nb15/UNSW_NB15_testing-set.csv", 42, 10),
        ("unsw-nb15/UNSW-NB15_1_rows_0-10k.csv", 42, 8),
        ("ton-iot/train_test_network.csv.xz", 35, 10),
        ("cic-ids2017/improved-sample.csv.xz", 83, 16),
        ("cic-ids2017/original-mlcsv-sample.csv.xz", 78, 10),
    ],
)
def test_layout_is_known(cli, public, brief, tmp_path, name, features, classes):
    cli("train", public(f"tables/{name}"), "-o", tmp_path / "m", *brief)
    info = json.loads(cli("info", "-m", tmp_path / "m", "--json").stdout)
    assert (len(info["columns"]), len(info["classes"])) == (features, classes)
    assert not LEAKS & {column["name"].lower() for column in info["columns"]}


def test_arff_and_text_forms_of_nsl_kdd_get_the_same_verdicts(cli, public, brief, tmp_path):
    text, arff = (public(f"tables/nsl-kdd/KDDTest-21.{end}") for end in ("txt", "arff"))
    cli("train", text, "-o", tmp_path / "m", *brief)
    options = ("-m", tmp_path / "m", "--format", "csv")
    assert cli("detect", text, *options).stdout == cli("detect", arff, *options).stdout


def test_nsl_type_that_was_taught_as_a_class_is_scored_as_one(cli, public, brief, tmp_path):
    rows, model = public("tables/nsl-kdd/KDDTest-21.txt"), tmp_path / "m"
    back = tmp_path / "back.txt"
    back.write_text("\n".join(line for line in rows.read_text().split() if ",back," in line))
    cli("train", rows, "-o", model, *brief)
    cli("learn", back, "--as", "back", "-m", model, "-o", model, "--force")
    assert json.loads(cli("eval", back, "-m", model, "--json").stdout)["accuracy"] > 0.9
