"""The models that release 0.1.0 saved go on working."""

import csv
import json
import lzma
import tomllib
from pathlib import Path

import pytest

from tests.incidents import scenes
from tests.relations import sites

SAVED = Path(__file__).parent / "0.1.0"
INPUTS = {"table": "table.csv", "traffic": "lesson.log"}
WORM = ("worm", "203.0.113.7")


@pytest.fixture
def saved(tmp_path):
    for path in SAVED.glob("t*.xz"):
        (tmp_path / path.stem).write_bytes(lzma.decompress(path.read_bytes()))
    scenes.write(tmp_path / "lesson.log", scenes.browsing(), scenes.guessing())
    return tmp_path


def with_keys_of(old, new):
    """`new` without the keys that were added since `old`, at any depth."""
    if isinstance(old, dict):
        return {key: with_keys_of(value, new[key]) for key, value in old.items()}
    if isinstance(old, list):
        return [with_keys_of(*pair) for pair in zip(old, new, strict=True)]
    return new


def parsed_info(text):
    info = json.loads(text)
    return info | {"settings": tomllib.loads(info["settings"])}


@pytest.mark.parametrize("kind", INPUTS)
def test_info_has_all_that_it_had(cli, saved, kind):
    old = parsed_info((saved / f"{kind}.info.json").read_text())
    new = parsed_info(cli("info", "-m", saved / f"{kind}.model", "--json").stdout)
    assert with_keys_of(old, new) == old


@pytest.mark.parametrize("kind", INPUTS)
def test_the_verdicts_are_the_saved_ones(cli, saved, kind):
    options = ("-m", saved / f"{kind}.model", "--format", "csv", "--engine", "full")
    new = list(csv.DictReader(cli("detect", saved / INPUTS[kind], *options).stdout.splitlines()))
    old = list(csv.DictReader((saved / f"{kind}.verdicts.csv").read_text().splitlines()))
    # The last digit of a score may depend on the instruction set.
    scores = pytest.approx([float(row.pop("score")) for row in old], rel=1e-3, abs=1e-3)
    assert [float(row["score"]) for row in new] == scores
    assert with_keys_of(old, new) == old


def test_the_taught_class_opens_its_incident(incidents, saved):
    assert incidents(saved / "lesson.log", "-m", saved / "traffic.model") == [WORM]


def test_the_model_of_traffic_gains_the_network_for_relations(incidents, saved):
    log = scenes.write(saved / "both.log", scenes.guessing(), sites.implant(4000, 24))
    assert incidents(log, "-m", saved / "traffic.model") == [("c2", sites.HOST), WORM]


def test_a_flood_at_random_ports_is_still_one_incident(incidents, saved):
    log = scenes.write(saved / "spray.log", scenes.spray(100))
    assert incidents(log, "-m", saved / "traffic.model") == [("flood", scenes.VICTIM)]


def test_the_model_of_traffic_takes_a_further_lesson(cli, incidents, saved):
    model, log = saved / "traffic.model", scenes.write(saved / "more.log", scenes.beacon())
    cli("learn", log, "--as", "implant", "-o", model)
    assert incidents(log, "-m", model) == [("implant", "192.0.2.31")]
    assert incidents(saved / "lesson.log", "-m", model) == [WORM]


def test_the_model_of_tables_takes_a_further_lesson(cli, saved):
    model, table = saved / "table.model", saved / "table.csv"
    before = json.loads(cli("eval", table, "-m", model, "--json").stdout)
    cli("learn", table, "-o", model)
    assert (
        json.loads(cli("eval", table, "-m", model, "--json").stdout)["accuracy"]
        > before["accuracy"]
    )
    assert sum(json.loads(cli("info", "-m", model, "--json").stdout)["taught_rows"]) == 600
