"""The three engines, and what `bench` and `eval` say of work and energy."""

import json

import pytest

from tests.cli import network

PROFILE = "add_pj = 1\nmac_pj = 2.5\nactive_update_pj = 100\nidle_update_pj = 10\n"


def share_that_differs(a, b, column):
    return sum(x[column] != y[column] for x, y in zip(a, b, strict=True)) / len(a)


def share_that_left(result):
    return sum(one["share"] for one in result["work"]["exits"])


@pytest.fixture(scope="module")
def fresh(folder):
    return network.write(folder / "engines.csv", web=4000, dns=2000, scan=1000, flood=1000)


def test_exits_stay_near_their_budget_on_new_rows_of_overlapping_classes(cli, tmp_path):
    table = tmp_path / "new.csv"
    cli("simulate", "ran", "-o", table, "--rows", 20000, "--seed", 2)
    cli("simulate", "ran", "-o", tmp_path / "few.csv", "--rows", 3000)
    (tmp_path / "settings.toml").write_text("training.rounds = 2\nexits.disagreement = 0.001\n")
    model = tmp_path / "model"
    cli("train", tmp_path / "few.csv", "-o", model, "--config", tmp_path / "settings.toml")
    fast, full = (
        network.verdicts(cli, table, model, "--engine", kind) for kind in ("fast", "full")
    )
    assert share_that_differs(fast, full, "score") > 0.1
    assert share_that_differs(fast, full, "class") < 0.0035


def test_the_engines_agree_on_nearly_every_record(cli, fresh, first):
    fast, full, floats = (
        network.verdicts(cli, fresh, first, "--engine", kind) for kind in ("fast", "full", "float")
    )
    assert share_that_differs(fast, full, "score") > 0.1
    assert share_that_differs(fast, full, "class") < 0.001
    assert share_that_differs(fast, full, "alert") < 0.02
    assert share_that_differs(full, floats, "class") < 0.02


def test_exits_save_work_and_the_full_engine_takes_none(cli, fresh, first):
    fast, full, floats = (
        json.loads(cli("eval", fresh, "-m", first, "--json", "--engine", kind).stdout)
        for kind in ("fast", "full", "float")
    )
    assert share_that_left(fast) > 0.3
    assert full["work"]["exits"] == []
    assert full["work"]["modules"]["spiking.1"]["neuron_updates"] == 8 * 32
    for count in ("Effective_ACs", "Effective_MACs", "Dense"):
        assert 0 < fast["work"]["per_record"][count] < full["work"]["per_record"][count]
    assert floats["work"] is floats["energy_estimate"] is None


def test_exits_follow_a_lesson(cli, first, tmp_path):
    lesson = network.write(tmp_path / "lesson.csv", web=300, beacon=300)
    rows = network.write(tmp_path / "rows.csv", web=500, dns=300, scan=100, flood=100, beacon=200)
    cli("learn", lesson, "-m", first, "-o", tmp_path / "model")
    fast, full = (
        network.verdicts(cli, rows, tmp_path / "model", "--engine", kind)
        for kind in ("fast", "full")
    )
    assert sum(verdict["class"] == "beacon" for verdict in fast) > 190
    assert share_that_differs(fast, full, "class") < 0.005
    assert (
        share_that_left(json.loads(cli("eval", rows, "-m", tmp_path / "model", "--json").stdout))
        > 0.5
    )


def test_bench_gives_speed_latency_and_the_work_that_eval_counts(cli, table, model):
    result = json.loads(cli("bench", table, "-m", model, "--seconds", 0, "--json").stdout)
    assert result["records"] == 3000
    assert result["records_per_second"] > 0
    assert 0 < result["p50_seconds"] <= result["p99_seconds"]
    assert result["work"]["modules"]["spiking.0"]["seconds"] > 0
    evaluation = json.loads(cli("eval", table, "-m", model, "--json").stdout)
    assert result["energy_estimate"] == evaluation["energy_estimate"]
    names = [one["name"] for one in result["energy_estimate"]["hardware"]]
    assert names == ["45nm-int8", "45nm-fp32", "loihi1", "odin"]
    for command in (("bench", "--seconds", 0), ("eval",)):
        text = cli(*command, table, "-m", model).stdout
        assert "Energy is an estimate" in text
        assert "45nm-int8 also leaves out memory" in text


def test_a_users_profile_prices_the_counted_events(cli, table, model, tmp_path):
    path = tmp_path / "chip.toml"
    path.write_text(PROFILE + 'leaves_out = "\\u001b[2J"\n', encoding="utf-8-sig", newline="\r\n")
    arguments = ("eval", table, "-m", model, "--hardware", path, "--rate", 1000)
    result = json.loads(cli(*arguments, "--json").stdout)
    (estimate,), work = result["energy_estimate"]["hardware"], result["work"]["per_record"]
    picojoules = work["Effective_ACs"] + 2.5 * work["Effective_MACs"]
    picojoules += 90 * work["spikes"] + 10 * work["neuron_updates"]
    assert estimate["name"] == "chip"
    assert 1e12 * estimate["joules_per_record"] == pytest.approx(picojoules)
    assert 1e12 * sum(estimate["joules_by_module"].values()) == pytest.approx(picojoules)
    assert 1e9 * estimate["watts"] == pytest.approx(picojoules)
    assert "\x1b" not in cli(*arguments).stdout


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PROFILE + "mac_nj = 1", "chip.toml:5: there is no key 'mac_nj'"),
        (PROFILE.replace("2.5", "-1"), "chip.toml:2: mac_pj must be a number"),
        (PROFILE.replace("2.5", "nan"), "chip.toml:2: mac_pj must be a number"),
        (PROFILE.replace("2.5", "true"), "chip.toml:2: mac_pj must be a number"),
        (PROFILE.replace("2.5", "2,5"), "chip.toml:2: "),
        (PROFILE + "name = 3", "chip.toml:5: name must be text"),
        ("add_pj = 1", "chip.toml: mac_pj is missing"),
        (None, "neither a file nor one of 45nm-int8"),
    ],
)
def test_a_bad_profile_is_refused_with_its_cause(cli, table, model, tmp_path, text, message):
    if text:
        (tmp_path / "chip.toml").write_text(text)
    result = cli("eval", table, "-m", model, "--hardware", tmp_path / "chip.toml", status=1)
    assert message in result.stderr
