import contextlib
import json
import os
import re
import resource
import sqlite3
import stat
import subprocess

import pytest

from experiments.one_pipeline import outcome
from experiments.program import ROOT, command
from experiments.service import Watch, named, note
from tests.incidents import scenes
from tests.watch.logs import append, lines, scanner, short_scan, suspects


@pytest.fixture
def state(tmp_path):
    return tmp_path / "state"


def query(state, sql):
    with contextlib.closing(sqlite3.connect(state / "neuropulse.db")) as database, database:
        return database.execute(sql).fetchall()


def test_detect_keeps_nothing_without_a_state(cli, day, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    cli("detect", day)
    assert list(tmp_path.iterdir()) == []


def test_the_store_holds_each_incident_with_its_samples_for_its_user_alone(events, day, state):
    found = events(day, "--state", state)
    stored = query(state, "SELECT id, class, suspect, flows FROM incidents")
    assert set(stored) == {
        (e["flow_id"], note(e, "class"), e["src_ip"], int(note(e, "flows"))) for e in found
    }
    records = "SELECT record FROM samples JOIN incidents ON id = incident WHERE class = 'scan'"
    assert [json.loads(row[0])["outcome"] for row in query(state, records)] == ["unanswered"] * 4
    assert {stat.S_IMODE(path.stat().st_mode) for path in state.iterdir()} == {0o600}
    assert stat.S_IMODE(state.stat().st_mode) == 0o700


def test_the_docs_list_every_table_and_column(events, day, state):
    events(day, "--state", state)
    page = (ROOT / "docs/store.md").read_text()
    columns = query(
        state, "SELECT t.name, c.name FROM sqlite_schema t, pragma_table_info(t.name) c"
    )
    assert len(columns) > 40
    for table, column in columns:
        row = re.findall(rf"^\| `{table}` \|.*", page, re.MULTILINE)[0]
        assert f"`{column}`" in row or column in ("pipeline", "stored_at")


def test_a_run_prints_only_what_its_input_opened_or_added_to(events, state, tmp_path):
    beacon, logs = scenes.beacon(), tmp_path / "logs"
    logs.mkdir()
    scenes.write(logs / "conn.1.log", scenes.scan(), beacon[:3])
    assert named(events(logs, "--state", state)) == [("scan", scenes.SCANNER)]
    assert events(logs, "--state", state) == []
    scenes.write(logs / "conn.2.log", beacon[3:100])
    (first,) = events(logs, "--state", state)
    append(logs / "conn.2.log", lines(beacon[100:]))
    (second,) = events(logs, "--state", state)
    assert first["flow_id"] == second["flow_id"]
    assert [note(first, "flows"), note(second, "flows")] == ["100", "200"]


def test_a_capture_counts_once_too(cli, events, state, tmp_path):
    capture = tmp_path / "office.pcap"
    cli("simulate", "traffic", "-o", capture, "--seed", 2)
    assert events(capture, "--state", state) == events(capture)
    again = cli("detect", capture, "--state", state).stdout
    assert "Flows: 0. No incidents. Flows or packets that an earlier run has read" in again


def test_watch_and_detect_go_on_from_each_other(events, state, tmp_path):
    beacon, log = lines(scenes.beacon()), tmp_path / "conn.log"
    append(log, beacon[:70])
    events(log, "--state", state)
    append(log, beacon[70:140])
    with Watch(tmp_path, "--follow", log) as watch:
        (event,) = watch.stop()
    assert (note(event, "status"), note(event, "flows")) == ("opened", "140")
    append(log, beacon[140:170])
    assert outcome(events(log, "--state", state)) == outcome(events(log))
    append(log, beacon[170:])
    with Watch(tmp_path, "--follow", log) as watch:
        assert outcome(watch.stop()) == outcome(events(log))


def test_another_source_goes_on_with_the_site_and_its_reports(state, tmp_path):
    beacon = lines(scenes.beacon())
    append(tmp_path / "a.log", beacon[:100])
    append(tmp_path / "b.log", beacon[100:])
    with Watch(tmp_path, "--follow", tmp_path / "a.log", "-o", "/dev/full") as watch:
        watch.stop(status=1)
    with Watch(tmp_path, "--follow", tmp_path / "b.log") as watch:
        assert [note(event, "flows") for event in watch.stop()] == ["100", "200"]
    # The second log has the pipeline now, and the first still keeps its place.
    with (
        Watch(tmp_path, "--follow", tmp_path / "b.log"),
        Watch(tmp_path / "a", "--follow", tmp_path / "a.log", "--state", state) as first,
    ):
        assert first.stop() == []


def test_input_whose_incidents_could_not_be_written_is_read_again(cli, events, day, state):
    cli("detect", day, "--state", state, "-o", "/dev/full", status=1)
    assert len(events(day, "--state", state)) == 5


def test_detect_leaves_a_damaged_store_as_it_is(cli, events, day, state):
    events(day, "--state", state)
    (state / "neuropulse.db").write_bytes(b"x" * 9000)
    options = ("--state", state, "-m", ROOT / "models/traffic.model")
    assert "it is damaged" in cli("detect", day, *options, status=1).stderr
    assert (state / "neuropulse.db").stat().st_size == 9000


def test_a_store_in_use_keeps_detect_out_and_lets_another_watch_in(cli, day, state, tmp_path):
    with (
        Watch(tmp_path, "--netflow", 0),
        Watch(tmp_path / "b", "--follow", day, "--state", state) as b,
    ):
        assert "is using it" in cli("detect", day, "--state", state, status=1).stderr
        assert len(named(b.stop())) == 5


@pytest.mark.heavy
def test_a_lesson_in_the_store_holds_for_detect_and_watch(cli, incidents, day, state, tmp_path):
    lessons = {"agent": "192.0.2.31", "guesser": "203.0.113.7"}
    with Watch(tmp_path, "--follow", tmp_path / "conn.log") as watch:
        learners = [
            subprocess.Popen(command("learn", day, "--as", name, "--host", host, "--state", state))
            for name, host in lessons.items()
        ]
        assert [learner.wait() for learner in learners] == [0, 0]
        watch.reload()
        append(tmp_path / "conn.log", lines(scenes.beacon(), scenes.guessing()))
        assert named(watch.stop()) == list(lessons.items())
    later = scenes.write(tmp_path / "later.json", scenes.beacon("192.0.2.41", "203.0.113.98"))
    assert incidents(later, "--state", state) == [("agent", "192.0.2.41")]
    for (records,) in query(state, "SELECT records FROM lessons"):
        text = subprocess.run(["zstd", "-d"], input=records, capture_output=True, check=True).stdout
        assert re.match(rb"label,protocol,.*\n(agent|guesser),TCP,", text)
    assert query(state, "SELECT count(*) FROM lessons") == [(2,)]


def test_old_incidents_go_after_the_retention_period(events, day, state, tmp_path):
    events(day, "--state", state, "--retention", 365)
    query(state, "UPDATE incidents SET stored_at = stored_at - 100 * 86400e6 WHERE class != 'c2'")
    quiet = scenes.write(tmp_path / "quiet.json", scenes.browsing("192.0.2.99", 5))
    events(quiet, "--state", state)
    assert query(state, "SELECT count(*) FROM incidents") == [(5,)]
    events(quiet, "--state", state, "--retention", 99)
    assert query(state, "SELECT class FROM incidents") == [("c2",)]
    assert query(state, "SELECT count(DISTINCT incident) FROM samples") == [(1,)]


def test_the_size_limit_takes_closed_incidents_of_strangers_first(cli, events, day, state):
    events(day, "--state", state)
    query(
        state,
        """WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < 3000)
        INSERT INTO incidents SELECT 0, i, '', 'scan', 'closed', iif(i < 99, 'internal', 'inbound'),
        4, '', '', 0, 0, 1, 0, 0, unixepoch() * 1000000 + i, zeroblob(10000) FROM n""",
    )
    result = cli("detect", day, "--state", state, "--state-size", "16MB")
    assert "it has reached --state-size" in result.stderr
    assert 14e6 < sum(path.stat().st_size for path in state.iterdir()) <= 16.1e6
    assert query(state, "SELECT count(*) FROM incidents WHERE direction != 'inbound'") == [(103,)]


@pytest.mark.parametrize(
    ("change", "complaint"),
    [("user_version = 99", "upgrade NeuroPulse"), ("application_id = 7", "another program's")],
)
def test_a_database_that_is_not_ours_is_left_alone(cli, events, day, state, change, complaint):
    events(day, "--state", state)
    query(state, f"PRAGMA {change}")
    assert complaint in cli("detect", day, "--state", state, status=1).stderr
    assert query(state, "SELECT count(*) FROM incidents") == [(5,)]


def test_a_damaged_context_costs_the_hosts_and_not_the_incidents(cli, events, day, state):
    events(day, "--state", state)
    query(state, "UPDATE context SET data = substr(data, 1, 20) WHERE name = 'pairs'")
    assert "the hosts are forgotten" in cli("detect", day, "--state", state).stderr
    assert query(state, "SELECT count(*) FROM incidents") == [(5,)]


def test_a_full_disk_under_the_store_loses_no_report(tmp_path):
    log = tmp_path / "conn.log"
    log.touch()
    with Watch(tmp_path, "--follow", log, "-o", "-", stdout=subprocess.PIPE) as watch:
        resource.prlimit(watch.process.pid, resource.RLIMIT_FSIZE, (4096, resource.RLIM_INFINITY))
        append(log, lines(short_scan(0)))
        assert json.loads(watch.process.stdout.readline())["src_ip"] == scanner(0)
        watch.wait_for(lambda: "reports wait in memory" in watch.get("/healthz")[1])
        resource.prlimit(watch.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        watch.wait_for(lambda: watch.get("/healthz")[0] == 200)
        watch.stop()
        watch.process.stdout.close()
    append(log, lines(short_scan(1)))
    with Watch(tmp_path, "--follow", log) as again:
        assert suspects(again.stop()) == {scanner(1)}
    assert query(tmp_path / "state", "SELECT count(*) FROM incidents") == [(2,)]


def test_without_a_home_only_a_log_is_refused(cli, day, monkeypatch):
    monkeypatch.delenv("XDG_STATE_HOME")
    monkeypatch.setenv("HOME", os.devnull)
    assert "name another with --state" in cli("watch", "--follow", day, status=1).stderr
    with subprocess.Popen(command("watch", "--netflow", 0), stderr=subprocess.PIPE) as process:
        messages = process.stderr.readline() + process.stderr.readline()
        process.terminate()
    assert re.search(rb"nothing is kept for the next start\n.*watching", messages)
