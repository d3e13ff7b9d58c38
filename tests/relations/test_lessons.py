import json
import subprocess

import pytest

from tests.incidents import scenes
from tests.relations.sites import HOST, SERVER, calls, implant, proxied
from tests.store.test_store import query

OTHER = "10.0.0.77"


def info(cli, model):
    return json.loads(cli("info", "-m", model, "--json").stdout)


def taught_networks(lesson):
    return [key for key in ("classes", "relation_classes") if lesson[key]]


@pytest.mark.heavy
def test_a_false_incident_is_dismissed_and_another_beacon_stays(cli, incidents, tmp_path):
    agent = implant(3600, 48, port=7070, sent=900, received=1500)
    log = scenes.write(
        tmp_path / "conn.log", agent, implant(60, 200, host=OTHER, server="203.0.113.5")
    )
    assert incidents(log) == [("c2", OTHER), ("c2", HOST)]
    options = ("--as", "benign", "--target", SERVER, "--state", tmp_path / "site", "--json")
    report = json.loads(cli("learn", log, *options).stdout)
    assert taught_networks(report["lesson"]) == ["relation_classes"]
    assert report["relations_taught"][0]["alert_rate"]["after"] == 0
    assert incidents(log, "--state", tmp_path / "site") == [("c2", OTHER)]
    ((packed,),) = query(tmp_path / "site", "SELECT relation_records FROM lessons")
    text = subprocess.run(["zstd", "-d"], input=packed, capture_output=True, check=True).stdout
    assert text.startswith(b"label,kind,")
    assert text.count(b"\nbenign,connections,") == report["relations_taught"][0]["rows"]


@pytest.mark.heavy
def test_names_behind_one_proxy_are_confirmed_and_dismissed(cli, events, tmp_path):
    def targets(*options):
        found = events(logs, *options)
        return {name for event in found for name in event["alert"]["metadata"]["target_names"]}

    logs = proxied(tmp_path / "logs", "www.wikipedia.org", "cdn.tame-example.com")
    cli("learn", logs, "--as", "c2", "--target", "Tame-Example.com", "-o", tmp_path / "site")
    cli("learn", logs, "--as", "benign", "--target", "wikipedia.org", "-o", tmp_path / "site")
    assert targets("-m", tmp_path / "site") == {"cdn.tame-example.com"}
    described = info(cli, tmp_path / "site")
    assert [one["number"] for one in described["lessons"]] == [1, 2]
    assert taught_networks(described["lessons"][0]) == ["relation_classes"]
    assert (described["format_version"], described["relations"]["in_file"]) == (5, True)


@pytest.mark.heavy
def test_a_lesson_for_both_networks_is_one_entry(cli, incidents, tmp_path):
    log = scenes.write(tmp_path / "conn.log", scenes.labelled(calls(10, 200), "benign"))
    assert incidents(log) == [("c2", HOST)]
    text = cli("learn", log, "-o", tmp_path / "site").stdout
    assert (text.count("Lesson 1"), text.count("This lesson")) == (1, 2)
    (lesson,) = info(cli, tmp_path / "site")["lessons"]
    assert taught_networks(lesson) == ["classes", "relation_classes"]
    assert incidents(log, "-m", tmp_path / "site") == []


@pytest.mark.heavy
def test_a_slow_beacon_shows_once_under_its_taught_class(cli, incidents, tmp_path):
    log = scenes.write(tmp_path / "conn.log", implant(4000, 60))
    cli("learn", log, "--as", "implant", "--target", SERVER, "-o", tmp_path / "site")
    assert incidents(log, "-m", tmp_path / "site") == [("implant", HOST)]
    described = info(cli, tmp_path / "site")
    assert (described["format_version"], described["relations"]["in_file"]) == (4, False)


@pytest.mark.parametrize(
    ("target", "status", "message"),
    [("10.0.0.256", 2, "not an IP address or a name"), ("none.example", 1, "no flow matches")],
)
def test_a_wrong_target_is_refused(cli, tmp_path, target, status, message):
    log = scenes.write(tmp_path / "conn.log", calls(60, 9))
    options = ("--as", "c2", "--target", target, "-o", tmp_path / "site")
    assert message in cli("learn", log, *options, status=status).stderr


def test_calibration_raises_only_the_threshold_that_gave_the_incident(cli, incidents, tmp_path):
    log = scenes.write(tmp_path / "conn.log", implant(4000, 60))
    report = json.loads(cli("calibrate", log, "-o", tmp_path / "site", "--json", "--force").stdout)
    assert report["false_alarm_rate"] == {"before": pytest.approx(1 / 61), "after": 0}
    assert report["threshold"]["after"] == report["threshold"]["before"]
    assert report["relation_threshold"]["after"] > report["relation_threshold"]["before"]
    assert incidents(log, "-m", tmp_path / "site") == []


def test_a_calibration_that_leaves_relations_alone_does_not_keep_their_network(cli, tmp_path):
    log = scenes.write(tmp_path / "conn.log", scenes.browsing(pages=3))
    cli("calibrate", log, "-o", tmp_path / "site")
    assert b"relations." not in (tmp_path / "site").read_bytes()
    assert "relations is the built-in one" in cli("info", "-m", tmp_path / "site").stdout
