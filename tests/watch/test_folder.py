"""Zeek's folder, and other sources whose events name flows."""

import gzip
import json

import pytest

from experiments.service import read_events
from tests.incidents import scenes
from tests.watch.logs import append, assert_named, hellos, lines, short_scan

FLOWS = scenes.browsing(pages=60)
PARTS = FLOWS[:40], FLOWS[40:80], FLOWS[80:]


def write(folder, flows, name="{}.log"):
    append(folder / name.format("ssl"), lines(hellos(flows)))
    append(folder / name.format("conn"), lines(flows))


@pytest.fixture
def flows(tmp_path):
    return tmp_path / "flows"


@pytest.mark.parametrize("name", ["{}.log", "json_streaming_{}.log", "{}.json"])
def test_a_folders_events_name_its_flows_and_are_no_flows(watch, log, flows, name):
    write(log.parent, FLOWS, name)
    append(log.with_name("weird.log"), "not read\n")
    running = watch("--follow", log.parent, "--flows", flows)
    running.wait_for(lambda: running.metric("inputs_total") == 180)
    assert running.get("/healthz")[0] == 200
    running.stop()
    assert_named(flows, FLOWS)
    assert "warning" not in running.messages


def test_logs_may_appear_later_and_each_resumes_through_the_archive(watch, tmp_path, flows):
    spool, logs = tmp_path / "spool/zeek", tmp_path / "logs"
    (logs / "2026-01-05").mkdir(parents=True)
    options = ("--follow", logs / "current", "--flows", flows)
    running = watch(*options)
    spool.mkdir(parents=True)
    write(spool, PARTS[0])
    (logs / "current").symlink_to(spool)
    running.wait_for_inputs(60)
    running.stop()

    write(spool, PARTS[1])
    for file in list(spool.iterdir()):
        archived = logs / f"2026-01-05/{file.stem}.09:00:00-10:00:00.log.gz"
        archived.write_bytes(gzip.compress(file.read_bytes()))
        file.unlink()
    write(spool, PARTS[2])
    running = watch("--follow", logs, *options[2:])
    running.wait_for(lambda: running.metric("inputs_total") == 120)
    running.stop()
    assert_named(flows, FLOWS)


def test_a_folders_pattern_gives_each_log_its_own_files(watch, log, tmp_path, flows):
    options = ("--follow", log.parent, "--rotated", tmp_path / "old/*", "--flows", flows)
    write(log.parent, PARTS[0])
    watch(*options).stop()
    write(log.parent, PARTS[1])
    append(log.with_name("weird.log"), "not read\n")
    log.parent.rename(tmp_path / "old")
    log.parent.mkdir()
    write(log.parent, PARTS[2])
    running = watch(*options)
    running.stop()
    assert_named(flows, FLOWS)
    assert "warning" not in running.messages


def test_a_backlog_of_hellos_is_read_before_its_flows_are_judged(watch, log, flows):
    padded = [row | {"subject": "x" * 60_000} for row in hellos(FLOWS)]
    append(log.with_name("ssl.log"), lines(padded))
    append(log, lines(FLOWS))
    running = watch("--follow", log.parent, "--flows", flows)
    running.wait_for_inputs(180)
    running.stop()
    assert_named(flows, FLOWS)


def test_a_log_of_the_folder_is_neither_given_twice_nor_an_output(cli, log):
    folder = ("watch", "--follow", log.parent)
    assert "given twice" in cli(*folder, "--follow", log, status=2).stderr
    assert "also an input" in cli(*folder, "--flows", log, status=1).stderr


def test_suricatas_events_name_its_flows(watch, log, flows):
    ends = {"src_ip": "10.0.0.9", "src_port": 40000, "dest_ip": "192.0.2.7", "dest_port": 443}
    time = "2026-01-05T09:00:00.000000+0000"
    counts = {"pkts_toserver": 9, "pkts_toclient": 9, "bytes_toserver": 900, "bytes_toclient": 900}
    contents = {"tls": {"sni": "a.example"}, "flow": counts | {"start": time, "end": time}}
    for kind, content in contents.items():
        event = {"timestamp": time, "event_type": kind, "proto": "TCP", kind: content} | ends
        append(log, json.dumps(event) + "\n")
    watch("--follow", log, "--flows", flows).stop()
    assert [flow["server_name"] for flow in read_events(flows)] == ["a.example"]


def test_names_without_any_flow_give_a_warning_and_then_bad_health(watch, log):
    ssl = log.with_name("ssl.log")
    append(ssl, lines(hellos(FLOWS)))
    running = watch("--follow", ssl)
    running.wait_for_message("names, and no flow")
    append(ssl, lines(hellos(scenes.browsing(pages=1000, seed=2))))
    running.wait_for(lambda: "names, and no flow" in running.get("/healthz")[1])


def test_a_log_that_is_mostly_unusable_is_unhealthy_although_its_last_line_is_good(watch, log):
    good = lines(short_scan(0))
    append(log, ['{"message": "hello"}\n' * 2 + line for line in good[:50]])
    running = watch("--follow", log)
    running.wait_for_inputs(150)
    assert running.get("/healthz")[0] == 503
    append(log, good[50:])
    running.wait_for(lambda: running.get("/healthz")[0] == 200)


def test_a_file_whose_only_line_never_ends_is_unhealthy(watch, log):
    log.write_text(json.dumps(short_scan(0)))
    running = watch("--follow", log)
    running.wait_for(lambda: "no line end" in running.get("/healthz")[1])
    append(log, "\n")
    running.wait_for(lambda: running.metric("records_total") == 150)
    assert running.get("/healthz")[0] == 200
