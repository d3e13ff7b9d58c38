"""However the flows of one log are given, and to whichever command, its incidents are the same."""

import csv
import gzip
import json

import pytest

from experiments import one_pipeline
from experiments.one_pipeline import outcome
from experiments.service import Watch, note
from tests.incidents import scenes


@pytest.fixture(scope="module")
def lines(day):
    return day.read_text().splitlines(keepends=True)


@pytest.mark.parametrize("way", one_pipeline.WAYS)
def test_each_way_gives_the_ids_times_and_counts_of_one_log(events, day, lines, tmp_path, way):
    expected = outcome(events(day))
    assert len(expected) == 5
    assert outcome(one_pipeline.WAYS[way](tmp_path, lines)) == expected


@pytest.mark.threads
def test_threads_score_the_batches_of_a_run_with_a_store(events, day, tmp_path):
    found = events(day, "--threads", 4, "--state", tmp_path)
    assert outcome(found) == outcome(events(day, "--threads", 1))


@pytest.fixture(scope="module")
def busy(folder):
    """A slow beacon among more flows than can wait to be put in order."""
    others = [
        scenes.flow(i / 70, f"10.0.{i % 50}.1", f"198.51.100.{i % 199}", 443, 900 + i % 700, 9000)
        for i in range(140_000)
    ]
    log = scenes.write(folder / "busy.json", others, scenes.beacon(), scenes.guessing())
    return log.read_text().splitlines(keepends=True)


@pytest.mark.heavy
def test_large_files_are_merged_and_not_only_sorted(events, busy, tmp_path):
    expected = outcome(events(one_pipeline.write(tmp_path / "whole", busy)))
    assert {"c2", "bruteforce"} <= {name for _, name in expected}
    parts = [
        one_pipeline.write(tmp_path / f"{i}", part)
        for i, part in enumerate(one_pipeline.halves(busy))
    ]
    assert outcome(events(*reversed(parts), tmp_path / "whole")) == expected


@pytest.mark.heavy
def test_watch_merges_its_logs_and_takes_a_copy_once(events, busy, tmp_path):
    parts = {"a": busy[::2], "b": busy[1::2], "copy": busy[::2]}
    logs = [one_pipeline.write(tmp_path / name, part) for name, part in parts.items()]
    with Watch(tmp_path / "run", *(word for log in logs for word in ("--follow", log))) as watch:
        watch.wait_for_inputs(sum(map(len, parts.values())))
        found = watch.stop()
    assert outcome(found) == outcome(events(one_pipeline.write(tmp_path / "whole", busy)))
    assert f"Records: {len(busy):,}." in watch.messages


@pytest.mark.heavy
def test_stops_in_the_middle_of_a_backlog_change_nothing(events, busy, tmp_path):
    log = one_pipeline.write(tmp_path / "conn.log", busy)
    expected = outcome(events(log))
    for _ in range(2):
        with Watch(tmp_path / "run", "--follow", log) as watch:
            watch.stop()
    assert outcome(watch.events) == expected


def test_captures_in_any_order_and_twice_give_the_flows_of_one(cli, tmp_path):
    cli("simulate", "traffic", "-o", tmp_path / "whole.pcap", "--seed", 2)
    data = (tmp_path / "whole.pcap").read_bytes()
    frames, at = [], 24
    while at < len(data):
        end = at + 16 + int.from_bytes(data[at + 8 : at + 12], "little")
        frames.append(data[at:end])
        at = end
    cut = len(frames) // 2
    (tmp_path / "late.pcap").write_bytes(data[:24] + b"".join(frames[cut:]))
    (tmp_path / "early.pcap.gz").write_bytes(
        gzip.compress(data[:24] + b"".join(frames[: cut + 500]), 1)
    )
    result = cli("flows", tmp_path / "late.pcap", tmp_path / "early.pcap.gz")
    assert result.stdout == cli("flows", tmp_path / "whole.pcap").stdout
    assert "count once: 500" in result.stderr


def test_a_bad_file_does_not_hide_the_ones_after_it(cli, day, tmp_path):
    (tmp_path / "notes.txt").write_text("no flows\nin here\n")
    result = cli("detect", tmp_path / "notes.txt", day, status=1)
    assert "Incidents: 5." in result.stdout
    assert "notes.txt" in result.stderr


def test_csv_has_the_order_of_flows_also_for_several_files(cli, lines, tmp_path):
    logs = [one_pipeline.write(tmp_path / f"{i}", lines[i::3]) for i in range(3)]
    rows = csv.DictReader(cli("detect", *logs, "--format", "csv").stdout.splitlines())
    flows = map(json.loads, cli("flows", *logs).stdout.splitlines())
    assert [row["community_id"] for row in rows] == [flow["community_id"] for flow in flows]


def test_a_scan_of_three_days_is_one_whole_incident(events, tmp_path):
    sessions = [
        scenes.scan(start=12 * 3600 * session)[150 * session :][:150] for session in range(6)
    ]
    (event,) = events(scenes.write(tmp_path / "days.json", *sessions))
    assert (note(event, "flows"), note(event, "ports")) == ("900", "900")


def test_home_sets_the_direction_and_the_severity(cli, events, tmp_path):
    log = scenes.write(tmp_path / "scan.json", scenes.scan())
    homes = {
        "internal": ("192.0.2.0/24", 3),
        "inbound": (scenes.VICTIM, 4),
        "outbound": (f"{scenes.SCANNER},2001:db8::/32", 3),
        "external": ("10.0.0.0/8", 3),
    }
    for direction, (home, severity) in homes.items():
        (event,) = events(log, "--home", home)
        assert (note(event, "direction"), event["alert"]["severity"]) == (direction, severity)
    assert "--home: 'office' is not" in cli("detect", log, "--home", "office", status=1).stderr
