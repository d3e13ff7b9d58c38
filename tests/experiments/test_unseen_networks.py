import json
from dataclasses import replace
from pathlib import Path

from experiments.flow_network import TrainingLog, write_labelled
from experiments.manifest import Case, Incident
from experiments.unseen_networks import Outcome, outside
from tests.incidents import scenes

CLEAN = Case("home", Path(), "benign", (), (), (), "a", 1, is_permissive=False)
SCAN = replace(CLEAN, attack="scan", suspects=(scenes.SCANNER,), targets=(scenes.VICTIM,))


def test_a_fold_is_left_out_with_all_of_its_networks():
    logs = [TrainingLog(Path(str(i)), network) for i, network in enumerate(["", "a", "b", "a"])]
    assert outside([CLEAN], logs) == [logs[0], logs[2]]


def test_false_incidents_count_each_host_once_and_an_attack_needs_its_class():
    scan = Incident("scan", scenes.SCANNER, (scenes.VICTIM,))
    flood = replace(scan, attack="flood")
    outcome = Outcome()
    for case, incidents in [(CLEAN, [scan, flood]), (SCAN, [flood, scan]), (SCAN, [flood])]:
        outcome.add(case, incidents)
    assert (outcome.found, outcome.false_incidents, outcome.false_hosts) == ({"scan": 1}, 2, 1)


def test_around_a_real_attack_nothing_is_labelled(tmp_path):
    path = scenes.write(tmp_path / "conn.log", scenes.scan(), scenes.browsing())
    write_labelled(replace(SCAN, path=path), tmp_path / "labelled.log", seed=1)
    rows = map(json.loads, (tmp_path / "labelled.log").read_text().splitlines())
    labels = {(row["id.orig_h"], row.get("label")) for row in rows}
    assert labels == {(scenes.SCANNER, "scan"), (scenes.LAPTOP, None)}
