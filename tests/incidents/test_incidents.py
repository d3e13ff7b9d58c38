import csv
import gzip
import json
import random
import re

import jsonschema
import pytest

from tests.incidents import scenes

ALL = [
    ("bruteforce", "203.0.113.7"),
    ("c2", "192.0.2.31"),
    ("flood", "192.0.2.80"),
    ("scan", scenes.SCANNER),
    ("tunnel", "192.0.2.32"),
]


def test_each_attack_is_one_incident_with_no_options(incidents, day):
    assert incidents(day) == ALL


def test_ordinary_traffic_is_quiet(cli, tmp_path):
    log = scenes.write(tmp_path / "conn.log", scenes.browsing(pages=1000))
    summary = r"Flows: 2,000, from .* UTC. No incidents. .* run neuropulse hunt .*\n"
    assert re.fullmatch(summary, cli("detect", log).stdout)


@pytest.mark.parametrize("letter", "afh")
def test_a_victim_that_answers_with_resets_is_not_blamed(incidents, tmp_path, letter):
    attacks = scenes.reset(scenes.scan() + scenes.spray(1000, "192.0.2.80"), letter)
    log = scenes.write(tmp_path / "conn.log", attacks)
    assert incidents(log) == [("flood", "192.0.2.80"), ("scan", scenes.SCANNER)]


@pytest.mark.parametrize("bots", [25, 100, 1000])
def test_a_flood_at_random_ports_is_one_incident(incidents, tmp_path, bots):
    log = scenes.write(tmp_path / "conn.log", scenes.spray(bots))
    assert incidents(log) == [("flood", scenes.VICTIM)]


def test_a_scanner_stands_out_from_a_flood_at_random_ports(incidents, tmp_path):
    log = scenes.write(tmp_path / "conn.log", scenes.spray(1000), scenes.scan())
    assert incidents(log) == [("flood", scenes.VICTIM), ("scan", scenes.SCANNER)]


def test_a_scan_is_told_in_plain_words(cli, tmp_path):
    text = cli("detect", scenes.write(tmp_path / "conn.log", scenes.scan())).stdout
    assert f"1. scan: {scenes.SCANNER} > {scenes.VICTIM}\n" in text
    assert "ATT&CK T1046" in text
    assert "1,000 flows to 1,000 ports in 23 s; 100% unanswered or refused" in text
    assert re.search(r"\d ports of this host .*; in training traffic, usually up to \d+\n", text)


@pytest.mark.heavy
def test_order_threads_and_pipes_change_nothing(cli, day, incidents, tmp_path):
    alone = cli("detect", day, "--threads", 1).stdout
    assert cli("detect", "-", "--threads", 3, stdin=day.read_bytes()).stdout == alone
    lines = day.read_text().splitlines(keepends=True)
    random.Random(1).shuffle(lines)
    (tmp_path / "shuffled").write_text("".join(lines))
    assert incidents(tmp_path / "shuffled") == ALL


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.heavy
def test_a_capture_and_its_own_log_give_the_same_incidents(cli, incidents, tmp_path, seed):
    cli("simulate", "traffic", "-o", tmp_path / "a.pcap", "--seed", seed)
    cli("flows", tmp_path / "a.pcap", "--events", "-o", tmp_path / "a.json")
    found = incidents(tmp_path / "a.pcap")
    assert len(found) >= 3
    assert incidents(tmp_path / "a.json") == found


def test_eve_has_what_consumers_expect(events, day):
    by_class = {event["alert"]["metadata"]["class"][0]: event for event in events(day)}
    scan, flood = by_class["scan"], by_class["flood"]
    assert re.fullmatch(r"2023-11-14T22:15:0\d\.\d{6}\+0000", scan["timestamp"])
    assert (scan["event_type"], scan["dest_ip"], scan["proto"]) == ("alert", scenes.VICTIM, "TCP")
    assert scan["alert"]["metadata"]["mitre_technique_id"] == ["T1046"]
    assert int(flood["alert"]["metadata"]["suspects"][0]) == pytest.approx(3000, rel=0.1)
    assert len({event["flow_id"] for event in by_class.values() if event["flow_id"] < 2**51}) == 5


@pytest.mark.heavy
def test_eve_passes_the_schema_of_suricata(events, day, public, tmp_path):
    schema = json.loads(public("formats/suricata/eve-schema.json").read_text())
    pings = [one | {"proto": "icmp", "id.orig_p": 8, "id.resp_p": 0} for one in scenes.flood()]
    found = events(day) + events(scenes.write(tmp_path / "pings", pings))
    assert {event["proto"] for event in found} == {"TCP", "UDP", "ICMP"}
    for event in found:
        jsonschema.validate(event, schema)


def test_csv_has_a_line_for_each_flow_in_the_order_of_the_log(cli, day):
    rows = list(csv.DictReader(cli("detect", day, "--format", "csv").stdout.splitlines()))
    flows = [json.loads(line) for line in day.read_text().splitlines()]
    assert list(rows[0])[:4] == ["row", "class", "score", "alert"]
    assert [row["id.orig_h"] for row in rows] == [one["id.orig_h"] for one in flows]
    assert sum(row["alert"] == "1" for row in rows if row["id.orig_h"] == scenes.SCANNER) > 900
    assert {row["alert"] for row in rows if row["id.orig_h"] == scenes.LAPTOP} == {"0"}


def test_the_allow_list_silences_what_it_names_and_says_so(cli, incidents, day, tmp_path):
    assert incidents(day, "--allow", "192.0.2.64/28") == [one for one in ALL if one[0] != "scan"]
    rules = tmp_path / "allow.txt"
    rules.write_bytes(b"\xef\xbb\xbf# ours\r\n192.0.2.31 c2 # a monitor\r\n\r\n192.0.2.32 scan\r\n")
    assert incidents(day, "--allow-list", rules) == [one for one in ALL if one[0] != "c2"]
    assert "The allow-list silenced" in cli("detect", day, "--allow-list", rules).stdout


@pytest.mark.parametrize(("rule", "cause"), [("nessus", "not an address"), ("* sacn", "no class")])
def test_a_bad_rule_is_named_with_its_line(cli, day, tmp_path, rule, cause):
    (tmp_path / "allow.txt").write_text(f"10.0.0.1\n{rule}\n")
    message = cli("detect", day, "--allow-list", tmp_path / "allow.txt", status=1).stderr
    assert "allow.txt:2: " in message
    assert cause in message


def test_incidents_before_a_bad_file_are_not_lost(cli, day, tmp_path):
    (tmp_path / "cut.gz").write_bytes(gzip.compress(day.read_bytes())[:50])
    result = cli("detect", day, tmp_path / "cut.gz", "--report", tmp_path / "page", status=1)
    for text in (result.stdout, (tmp_path / "page").read_text()):
        assert "Incidents: 5. An error ended the reading early." in text
    assert "cut.gz" in result.stderr
    assert cli("detect", day, tmp_path / "mistyped", status=1).stdout == ""


def test_the_current_hour_of_a_zeek_folder_is_read_once(cli, tmp_path):
    for name in ("spool", "logs"):
        (tmp_path / name).mkdir()
    scenes.write(tmp_path / "spool" / "conn.log", scenes.scan())
    for name, target in [("current", "spool"), ("again", "spool"), ("loop", "logs")]:
        (tmp_path / "logs" / name).symlink_to(tmp_path / target)
    assert cli("detect", tmp_path / "logs").stdout.startswith("Flows: 1,000, ")


def test_each_of_a_few_targets_is_named(cli, events, tmp_path):
    log = scenes.write(tmp_path / "log", scenes.beacon(), scenes.beacon(target="203.0.113.5"))
    assert re.search(r"Targets: .*113\.5\b", cli("detect", log).stdout)
    named = events(log)[0]["alert"]["metadata"]["target_addresses"]
    assert sorted(named) == ["203.0.113.5", "203.0.113.99"]


def test_the_wrong_kind_of_model_is_named_as_the_cause(cli, day, model, table):
    assert "needs its own model" in cli("detect", table, status=1).stderr
    assert "leave out -m" in cli("detect", day, "-m", model, status=1).stderr


@pytest.mark.heavy
def test_a_flood_past_the_size_of_the_tables_hides_no_scan(cli, tmp_path):
    truth = cli("simulate", "traffic", "-o", tmp_path / "a.pcap", "--spoofed", 120_000).stdout
    scanner = re.search(r"^scan .*?(100\.[\d.]+)", truth, re.MULTILINE)[1]
    result = cli("detect", tmp_path / "a.pcap")
    assert f". scan: {scanner} > " in result.stdout
    assert re.search(r"\. flood: 240\.\S+ and about 1[12]0,000 more > ", result.stdout)
    assert "were evicted" in result.stderr
