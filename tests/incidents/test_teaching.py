import csv
import json
import random

import pytest

from tests.incidents import scenes
from tests.incidents.test_incidents import ALL


@pytest.mark.heavy
def test_a_false_incident_is_taught_away_and_no_attack_is_lost(cli, incidents, day, tmp_path):
    def monitor(host):
        ends = (host, "203.0.113.200", 7070)
        return [scenes.flow(30 * i, *ends, 900, 1700, "tcp", 7, 0.08) for i in range(200)]

    today = scenes.write(tmp_path / "today", scenes.browsing(), monitor("192.0.2.40"))
    assert incidents(today) == [("c2", "192.0.2.40")]
    cli("learn", today, "--as", "benign", "-o", tmp_path / "site")
    tomorrow = scenes.write(tmp_path / "tomorrow", scenes.browsing(seed=2), monitor("192.0.2.41"))
    assert incidents(tomorrow, "-m", tmp_path / "site") == []
    assert incidents(day, "-m", tmp_path / "site") == ALL


def test_a_taught_class_opens_incidents_under_its_name(cli, incidents, day, tmp_path):
    def theft(host, size):
        ends = (host, "203.0.113.21", 990)
        return [scenes.flow(9 * i, *ends, size + 999 * i, 700, "tcp", 200, 2) for i in range(60)]

    today = scenes.write(tmp_path / "today", scenes.browsing(), theft("192.0.2.50", 200_000))
    cli("learn", today, "--as", "theft", "--host", "192.0.2.50", "-o", tmp_path / "site")
    later = scenes.write(tmp_path / "later", scenes.browsing(seed=2), theft("192.0.2.51", 220_000))
    assert incidents(later, "-m", tmp_path / "site") == [("theft", "192.0.2.51")]
    assert incidents(day, "-m", tmp_path / "site") == ALL


@pytest.mark.heavy
def test_an_attack_under_a_new_name_still_opens_its_incident(cli, incidents, day, tmp_path):
    cli("learn", day, "--as", "implant", "--host", "192.0.2.31", "-o", tmp_path / "site")
    renamed = [("implant" if name == "c2" else name, host) for name, host in ALL]
    assert incidents(day, "-m", tmp_path / "site") == sorted(renamed)


@pytest.mark.heavy
def test_a_small_taught_class_outlasts_larger_ones_that_resemble_it(cli, tmp_path):
    def unanswered(port, period, packets, count):
        draw, ends = random.Random(port), ("192.0.2.60", "203.0.113.5", port)
        times = (period * i + draw.random() for i in range(count))
        return [scenes.flow(time, *ends, packets=packets, seconds=packets - 1) for time in times]

    families = {"rat1": (1177, 9, 3, 20), "rat2": (5888, 7, 3, 400), "rat3": (50, 5, 2, 400)}
    for name, shape in families.items():
        log = scenes.write(tmp_path / name, unanswered(*shape))
        cli("learn", log, "--as", name, "-o", tmp_path / "site", "--threads", 1)
    for name in families:
        verdicts = cli("detect", tmp_path / name, "-m", tmp_path / "site", "--format", "csv").stdout
        named = [row["class"] == name for row in csv.DictReader(verdicts.splitlines())]
        assert sum(named) > 0.6 * len(named)


@pytest.mark.heavy
def test_three_real_families_are_taught_in_turn_and_keep_their_names(
    cli, public, incidents, tmp_path
):
    families = {
        "njrat": ("ctu-botnet-230-1-njrat/conn.log.xz", "192.168.1.115"),
        "remcos": ("ctu-sme-11-win7-remcos/conn.log.xz", "192.168.1.107"),
        "hakai": ("ctu-malware-capture-8-1/flows.csv.xz", "192.168.100.113"),
    }
    for name, (log, host) in families.items():
        options = ("--as", name, "--host", host, "-o", tmp_path / "site", "--threads", 1)
        cli("learn", public(f"recordings/{log}"), *options)
    for name, (log, host) in families.items():
        assert (name, host) in incidents(public(f"recordings/{log}"), "-m", tmp_path / "site")


@pytest.mark.heavy
def test_naming_a_target_as_the_host_is_pointed_out(cli, tmp_path):
    log = scenes.write(tmp_path / "log", scenes.flood(), scenes.browsing("192.0.2.80", pages=5))
    options = ("--as", "benign", "--host", "192.0.2.80", "-o", tmp_path / "site")
    assert "use --target" in cli("learn", log, *options).stderr


def test_a_lesson_without_flows_or_a_fit_class_writes_nothing(cli, day, tmp_path):
    options = ("--as", "worm", "--host", "10.9.9.9", "-o", tmp_path / "site")
    assert "no flow matches --host" in cli("learn", day, *options, status=1).stderr
    assert (
        "Did you mean 'benign'?"
        in cli("learn", day, "--as", "bengin", *options[4:], status=1).stderr
    )
    assert "--as" in cli("learn", day, "-o", tmp_path / "site", status=1).stderr
    assert not (tmp_path / "site").exists()


def test_calibration_hides_a_beacon_to_meet_the_budget_only_by_force(cli, incidents, tmp_path):
    site = scenes.write(tmp_path / "site.log", scenes.browsing(), scenes.beacon())
    refusal = cli("calibrate", site, "-o", tmp_path / "site", status=1).stderr
    assert ("hides attacks of" in refusal, "'c2'" in refusal) == (True, True)
    assert not (tmp_path / "site").exists()
    report = json.loads(cli("calibrate", site, "-o", tmp_path / "site", "--json", "--force").stdout)
    assert report["false_alarm_rate"] == {"before": pytest.approx(1 / 600), "after": 0}
    assert report["threshold"]["after"] > report["threshold"]["before"]
    assert incidents(site, "-m", tmp_path / "site") == []


def test_a_short_quiet_log_does_not_lower_the_threshold(cli, tmp_path):
    site = scenes.write(tmp_path / "site.log", scenes.browsing())
    report = json.loads(cli("calibrate", site, "-o", tmp_path / "site", "--json").stdout)
    assert report["threshold"]["after"] == report["threshold"]["before"]
    assert "30,000" in report["warnings"][0]


def test_a_labelled_log_trains_a_model_of_traffic(cli, quick, tmp_path):
    def log(name, seed, scanner):
        benign = scenes.labelled(scenes.browsing(seed=seed), "benign")
        return scenes.write(tmp_path / name, benign, scenes.labelled(scenes.scan(scanner), "probe"))

    log("train.log", 1, "192.0.2.1")
    log("test.log", 2, "192.0.2.2")
    cli("train", tmp_path / "train.log", "-o", tmp_path / "own", *quick)
    report = json.loads(cli("eval", tmp_path / "test.log", "-m", tmp_path / "own", "--json").stdout)
    assert [(one["name"], one["rows"]) for one in report["classes"]] == [
        ("benign", 400),
        ("probe", 1000),
    ]
    assert report["by_class"]["auc"] > 0.95


def test_the_labels_of_public_logs_become_our_classes(cli, tmp_path):
    log = scenes.write(
        tmp_path / "conn.log",
        scenes.labelled(scenes.browsing(), "Benign"),
        scenes.labelled(scenes.scan(), "Malicious", detailedlabel="PartOfAHorizontalPortScan"),
        scenes.labelled(scenes.beacon(), "flow=From-Botnet-V42-TCP-CC6"),
        scenes.labelled(scenes.flood(), "Background"),
    )
    classes = json.loads(cli("eval", log, "--json").stdout)["classes"]
    rows = {one["name"]: one["rows"] for one in classes if one["rows"]}
    assert rows == {"benign": 400, "scan": 1000, "c2": 200}


def test_no_row_of_a_private_log_is_remembered(cli, quick, tmp_path):
    benign = scenes.labelled(scenes.browsing(), "benign")
    shared = scenes.write(tmp_path / "shared", benign, scenes.labelled(scenes.scan(), "scan"))
    secret = scenes.write(tmp_path / "secret", scenes.labelled(scenes.beacon(), "c2"))
    cli("train", shared, "--private", secret, "-o", tmp_path / "own", *quick)
    info = json.loads(cli("info", "-m", tmp_path / "own", "--json").stdout)
    remembered = dict(zip(info["classes"], map(bool, info["remembered_rows"]), strict=True))
    assert remembered == {"benign": True, "scan": True, "c2": False}


def test_features_are_printed_for_each_flow_update(cli, tmp_path):
    log = scenes.write(tmp_path / "conn.log", scenes.scan(), scenes.tunnel())
    records = list(csv.DictReader(cli("flows", log, "--features").stdout.splitlines()))
    assert sum(record["is_last"] == "1" for record in records) == 1001
    assert len(records) > 1010
    assert float(records[999]["pair_ports_2h"]) == pytest.approx(1000, rel=0.01)
