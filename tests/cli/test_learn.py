"""`learn` end to end."""

import json
import resource
import subprocess

import pytest
from safetensors.numpy import load_file

from experiments.program import command
from tests.cli.network import share, write


@pytest.fixture
def recall(cli, tmp_path):
    return lambda model, kind, name: share(cli, model, tmp_path, kind, "class", name)


@pytest.fixture
def alerts(cli, tmp_path):
    return lambda model, kind: share(cli, model, tmp_path, kind, "alert", "1")


def info(cli, model):
    return json.loads(cli("info", "-m", model, "--json").stdout)


def test_lessons_add_up_and_the_budget_holds(cli, first, tmp_path, recall, alerts):
    new = tmp_path / "model"
    new.write_bytes(first.read_bytes())
    # A new category, a value beyond the old range, and one in a column that was constant.
    for kind, name in [("tunnel", "tunnel"), ("beacon", "beacon"), ("stall", "FLOOD")]:
        assert recall(new, kind, name.lower()) < 0.5
        rows = write(tmp_path / f"{kind}.csv", labelled=False, **{kind: 20})
        assert "Held out earlier" in cli("learn", rows, "--as", name, "-m", new, "-o", new).stdout
    for kind in ["tunnel", "beacon", "scan", "flood"]:
        assert recall(new, kind, kind) > 0.9
        assert alerts(new, kind) > 0.9
    assert recall(new, "stall", "flood") > 0.9
    assert recall(new, "web", "normal") > 0.98
    assert alerts(new, "web") < 0.04

    taught = info(cli, new)
    assert taught["classes"] == ["normal", "flood", "scan", "tunnel", "beacon"]
    assert taught["taught_rows"] == [0, 20, 0, 20, 20]
    assert [lesson["new_categories"] for lesson in taught["lessons"]] == [1, 0, 0]
    text = cli("info", "-m", new).stdout
    assert "Lesson 2 from beacon.csv, by hsc+replay: beacon (new, 20)" in text
    assert str(tmp_path) not in text


@pytest.mark.parametrize(("name", "rows"), [("normal", 10), ("Benign", 400)])
def test_as_benign_corrects_false_alarms(cli, first, tmp_path, alerts, name, rows):
    assert alerts(first, "backup") == 1
    wrong, new = write(tmp_path / "wrong.csv", labelled=False, backup=rows), tmp_path / "model"
    report = json.loads(cli("learn", wrong, "--as", name, "-m", first, "-o", new, "--json").stdout)
    assert report["taught"][0]["alert_rate"]["after"] < 0.1
    assert alerts(new, "backup") < 0.3
    assert alerts(new, "scan") == alerts(new, "flood") == 1
    assert info(cli, new)["alerts"]["benign_rows"] == 600


@pytest.mark.parametrize(
    ("kind", "label", "cause"),
    [
        ("scan", "normal", "'scan' now look more like 'normal'"),
        ("web", "worm", "'normal' now look more like 'worm'"),
        ("scan", "flood", "'scan' now look more like 'flood'"),
    ],
)
def test_mislabelled_file_is_refused_unless_forced(cli, first, tmp_path, kind, label, cause):
    model = tmp_path / "model"
    model.write_bytes(first.read_bytes())
    rows = write(tmp_path / "wrong.csv", label=label, **{kind: 600})
    result = cli("learn", rows, "-m", model, "-o", model, status=1)
    assert cause in result.stderr
    assert "recall before" in result.stdout
    assert model.read_bytes() == first.read_bytes()
    assert sorted(tmp_path.iterdir()) == [model, rows]
    assert cause in cli("learn", rows, "-m", model, "-o", model, "--force").stderr
    assert info(cli, model)["lessons"][0]["forced"]


def test_a_class_of_one_row_is_guarded(cli, first, tmp_path):
    model = tmp_path / "model"
    cli("learn", write(tmp_path / "one.csv", tunnel=1), "-m", first, "-o", model)
    rows = write(tmp_path / "more.csv", label="theft", tunnel=200)
    assert "'tunnel' now look more like 'theft'" in cli("learn", rows, "-o", model, status=1).stderr


def test_the_model_keeps_each_best_recall_until_a_lesson_has_the_class(cli, first, tmp_path):
    def best_after(**counts):
        cli("learn", write(tmp_path / "rows.csv", **counts), "-o", model)
        return json.loads(load_file(model)["history"].tobytes())["best_recalls"]

    model = tmp_path / "model"
    model.write_bytes(first.read_bytes())
    assert best_after(tunnel=20) == pytest.approx([0, 1, 1, 0], abs=0.02)
    assert best_after(scan=20) == pytest.approx([0, 1, 0, 1], abs=0.02)


def test_attacks_among_benign_rows_do_not_move_the_threshold(cli, first, tmp_path):
    rows = write(tmp_path / "rows.csv", web=2000, scan=150)
    cli("learn", rows, "--as", "normal", "-m", first, "-o", tmp_path / "m", "--force")
    assert info(cli, tmp_path / "m")["alerts"]["benign_rows"] == 600


def test_learn_warns_of_what_it_could_not_take_in(cli, first, tmp_path):
    rows = write(tmp_path / "rows.csv", web=1000, label="twin")
    lines = rows.read_text().splitlines()
    lines[1:] = [line.replace("twin", "normal") for line in lines[1:-10]] + lines[-10:]
    lines += [f"p{i % 300},1,1,0,1,0,normal" for i in range(600)]
    rows.write_text("\n".join(lines))
    warnings = cli("learn", rows, "-m", first, "-o", tmp_path / "m", "--force").stderr
    assert "could not learn to tell this lesson's rows of 'twin' from 'normal'" in warnings
    assert "limited to 256 categories, so further values of 'proto'" in warnings


def test_as_overrules_an_earlier_lesson_on_the_same_rows(cli, first, tmp_path, recall):
    rows, new = write(tmp_path / "rows.csv", backup=100), tmp_path / "model"
    cli("learn", rows, "--as", "theft", "-m", first, "-o", new)
    cli("learn", rows, "--as", "normal", "-m", new, "-o", new, "--force")
    assert recall(new, "backup", "normal") == 1
    assert info(cli, new)["remembered_rows"][-1] == 0


def test_process_that_dies_while_it_writes_leaves_the_old_model(first, tmp_path):
    model = tmp_path / "model"
    model.write_bytes(first.read_bytes())
    result = subprocess.run(
        command("learn", write(tmp_path / "rows.csv", tunnel=20), "-m", model, "-o", model),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000)),
        check=False,
    )
    assert result.returncode < 0
    assert model.read_bytes() == first.read_bytes()


def test_same_lesson_gives_the_same_file_of_the_old_size(cli, first, tmp_path):
    rows = write(tmp_path / "rows.csv", web=1000, scan=500)
    for name in "ab":
        report = json.loads(cli("learn", rows, "-m", first, "-o", tmp_path / name, "--json").stdout)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
    assert (tmp_path / "a").stat().st_size == first.stat().st_size
    assert [row["rows"] for row in report["remembered"]] == [600, 60, 60]
    assert info(cli, tmp_path / "a")["alerts"]["benign_rows"] == 700


@pytest.mark.heavy
def test_each_method_acts_and_only_replay_keeps_old_classes(cli, first, tmp_path, recall):
    rows = write(tmp_path / "rows.csv", tunnel=50)
    busy = load_file(first)["importance.hebbian.spiking.1.input"] > 0
    moved, kept = {}, {}
    for method in ["hsc+replay", "replay", "hsc", "ewc", "si", "finetune"]:
        new = tmp_path / method
        strength = ["--strength", "1e6"] * (method in ["hsc", "ewc", "si"])
        cli("learn", rows, "-m", first, "-o", new, "--method", method, "--force", *strength)
        change = load_file(new)["spiking.1.input"] - load_file(first)["spiking.1.input"]
        moved[method], kept[method] = abs(change[busy]).mean(), recall(new, "web", "normal")
    assert moved["hsc+replay"] < moved["replay"]
    assert max(moved["hsc"], moved["ewc"], moved["si"]) < moved["finetune"] / 2
    assert kept["finetune"] < 0.5 < 0.98 < min(kept["replay"], kept["hsc+replay"])


def test_bad_lessons_name_their_cause(cli, first, tmp_path):
    rows, empty = write(tmp_path / "rows.csv", False, scan=5), write(tmp_path / "empty.csv")
    for arguments, cause in [
        ([rows], "no label column 'label'; give the class of all rows with --as"),
        ([empty], "empty.csv: there are no rows"),
        ([rows, "--as", "unknown"], "cannot be the name"),
        ([rows, "--as", "\udcff"], "cannot be the name"),
        ([rows, "--as", "x", "--method", "replay", "--strength", 1], "no strength"),
    ]:
        assert cause in cli("learn", *arguments, "-m", first, "-o", tmp_path / "m", status=1).stderr
    assert "overwrite an input" in cli("learn", rows, "-m", first, "-o", rows, status=1).stderr
    assert not (tmp_path / "m").exists()


def test_a_misspelt_class_is_made_only_by_force(cli, first, tmp_path):
    rows, model = write(tmp_path / "rows.csv", label="flod", tunnel=20), tmp_path / "model"
    arguments = ("learn", rows, "-m", first, "-o", model)
    assert "Did you mean 'flood'?" in cli(*arguments, status=1).stderr
    assert "Did you mean 'normal'?" in cli(*arguments, "--as", "bengin", status=1).stderr
    assert not model.exists()
    cli(*arguments, "--force")
    assert info(cli, model)["classes"][-1] == "flod"


def test_one_row_teaches_a_model_of_four_rows_with_no_memory(cli, quick, tmp_path):
    config, model = tmp_path / "small.toml", tmp_path / "model"
    config.write_text(quick[1].read_text() + "learning.memory_bytes = 0\n")
    rows = write(tmp_path / "four.csv", web=2, scan=2)
    assert "too few" in cli("train", rows, "-o", model, "--config", config).stderr
    assert share(cli, model, tmp_path, "web", "alert", "1") < 0.2
    one = write(tmp_path / "one.csv", flood=1)
    cli("learn", one, "-m", model, "-o", model)
    assert "flood" in cli("detect", one, "-m", model).stdout
