import gzip
import json
import random
import shutil
import time

import jsonschema
import pytest

from experiments.service import named, note
from tests.incidents import scenes
from tests.watch.logs import (
    TSV_HEADER,
    append,
    as_tsv,
    ids,
    lines,
    scanner,
    short_scan,
    suspects,
)


def older(log, number, suffix=""):
    return log.with_name(f"{log.name}.{number}{suffix}")


def shift(log):
    """As logrotate does: each file moves one number up, and all but the newest are compressed."""
    for number in range(len(list(log.parent.glob("*.gz"))) + 1, 1, -1):
        older(log, number, ".gz").rename(older(log, number + 1, ".gz"))
    if older(log, 1).exists():
        packed = log.with_name("packing")
        packed.write_bytes(gzip.compress(older(log, 1).read_bytes(), 1))
        shutil.copystat(older(log, 1), packed)
        packed.rename(older(log, 2, ".gz"))
        older(log, 1).unlink()


def rename(log):
    shift(log)
    log.rename(older(log, 1))
    log.touch()


def copy_and_truncate(log):
    shift(log)
    shutil.copyfile(log, older(log, 1))
    log.write_text("")


@pytest.mark.threads
def test_a_followed_log_gives_the_incidents_and_ids_of_detect(watch, day, events):
    running = watch("--follow", day)
    running.wait_for(lambda: len(ids(running.events)) == 5)
    assert named(running.stop()) == named(events(day))
    assert ids(running.events) == ids(events(day))


def test_its_events_pass_the_schema(watch, day, public):
    schema = json.loads(public("formats/suricata/eve-schema.json").read_text())
    running = watch("--follow", day, "--sensor", "roof")
    running.wait_for(lambda: len(ids(running.events)) == 5)
    for event in running.stop():
        jsonschema.validate(event, schema)
        assert event["host"] == "roof"


def test_an_incident_is_reported_when_it_opens_and_again_only_if_it_has_grown(watch, log):
    scan = lines(scenes.scan())
    running = watch("--follow", log, "--repeat", 3600)
    for part in (scan[:300], scan[300:600], scan[600:]):
        before = running.metric("inputs_total")
        append(log, part)
        running.wait_for_inputs(before + len(part))
        running.wait_for(lambda: running.events)
    assert len(running.events) == 1
    opened, updated = running.stop()
    assert [note(event, "status") for event in (opened, updated)] == ["opened", "updated"]
    assert opened["flow_id"] == updated["flow_id"]
    assert int(note(updated, "flows")) == int(note(opened, "flows")) + 700
    assert watch("--follow", log).stop() == [opened, updated]


def test_half_a_line_waits_and_a_bad_line_is_counted(watch, log):
    first, second, third = lines(scenes.scan()[:3])
    append(log, [first, second[:40]])
    running = watch("--follow", log)
    running.wait_for_inputs(1)
    append(log, [second[40:], '{"ts": oops\n', "x" * 3_000_000 + "\r\n", third])
    running.wait_for(lambda: running.metric("records_total") == 3)
    assert running.metric("dropped_total") == running.metric("dropped_total", "bad_line") == 2
    running.stop()
    assert f"{log}:3: it is not a whole JSON object" in running.messages


def test_the_old_file_is_read_for_as_long_as_its_writer_uses_it(watch, log, tmp_path):
    with log.open("w", buffering=1) as writer:
        running = watch("--follow", log)
        log.rename(tmp_path / "elsewhere")
        log.touch()
        time.sleep(0.5)
        writer.writelines(lines(short_scan(0)))
        running.wait_for_inputs(150)
    append(log, lines(short_scan(1)))
    assert suspects(running.stop()) == {scanner(0), scanner(1)}


def test_a_truncated_log_keeps_its_header_also_over_a_restart_and_a_hole(watch, log):
    with log.open("w", buffering=1) as writer:
        writer.writelines([TSV_HEADER, *as_tsv(short_scan(0))])
        running = watch("--follow", log)
        running.wait_for_inputs(152)
        log.write_text("")
        writer.writelines(as_tsv(short_scan(1)))
    running.wait_for_inputs(302)
    running.stop()
    append(log, as_tsv(short_scan(2)))
    again = watch("--follow", log)
    assert suspects(again.stop()) == {scanner(0), scanner(1), scanner(2)}
    assert "warning" not in again.messages


@pytest.mark.parametrize("rotate", [rename, copy_and_truncate])
def test_quick_rotations_give_each_line_once(watch, log, rotate):
    log.write_text(TSV_HEADER)
    running = watch("--follow", log, "--flows", log.with_name("flows"))
    draw, written = random.Random(1), []
    for number in range(30):
        flows = short_scan(number)[: draw.choice([0, 3, 150])]
        append(log, as_tsv(flows))
        written += [flow["ts"] for flow in flows]
        time.sleep(draw.choice([0.01, 0.01, 0.25]))
        rotate(log)
        append(log, TSV_HEADER)
    running.wait_for(lambda: running.metric("records_total") >= len(written))
    running.stop()
    read = [json.loads(line)["ts"] for line in log.with_name("flows").read_text().splitlines()]
    assert read == pytest.approx(written, abs=1e-5, rel=0)


@pytest.mark.heavy
def test_100_rotations_and_20_kills_lose_no_incident(watch, log, tmp_path):
    draw = random.Random(7)
    beacon = scenes.beacon()
    parts = [lines(short_scan(n), beacon[2 * n : 2 * n + 2]) for n in range(100)]
    kills = set(draw.sample(range(100), 20))
    log.touch()
    running = watch("--follow", log)
    for number, part in enumerate(parts):
        text = "".join(part)
        cut = draw.randrange(len(text))
        append(log, text[:cut])
        time.sleep(draw.uniform(0.01, 0.3 if number in kills else 0.05))
        if number in kills:
            running.kill()
        append(log, text[cut:])
        draw.choice([rename, copy_and_truncate])(log)
        if running.process.poll() is not None and (draw.random() < 0.6 or number + 1 in kills):
            running = watch("--follow", log)
    running.kill()
    running = watch("--follow", log)
    running.wait_for(lambda: scanner(99) in suspects(running.events))
    found = running.stop()

    append(tmp_path / "whole.log", [line for part in parts for line in part])
    single = watch("--follow", tmp_path / "whole.log", name="single")
    single.wait_for_inputs(sum(map(len, parts)))
    assert len(suspects(found)) == 100
    assert ids(found) == ids(single.stop())


def test_hosts_are_remembered_over_a_restart_although_their_log_is_gone(watch, log, tmp_path):
    beacon = lines(scenes.beacon())
    for first in range(0, 60, 10):
        log.write_text("".join(beacon[first : first + 10]))
        running = watch("--follow", log)
        found = running.stop()
    assert "files were gone before their end was seen" in running.messages
    (tmp_path / "whole.log").write_text("".join(beacon[:60]))
    single = watch("--follow", tmp_path / "whole.log", name="single").stop()
    assert len(ids(single)) == 1
    assert ids(found) == ids(single)
    assert found[-1]["flow"] == single[-1]["flow"]


def test_files_that_went_to_an_archive_meanwhile_are_found_by_a_pattern(watch, log, tmp_path):
    options = ("--follow", log, "--rotated", tmp_path / "20*" / "conn.*.log.gz")
    append(log, lines(short_scan(0)))
    watch(*options).stop()
    append(log, lines(short_scan(1)))
    (tmp_path / "2026-01-05").mkdir()
    (tmp_path / "2026-01-05/conn.09:00:00-10:00:00.log.gz").write_bytes(
        gzip.compress(log.read_bytes())
    )
    log.write_text("".join(lines(short_scan(2))))
    append(log.with_name("conn-summary.log"), lines(short_scan(3)))
    running = watch(*options)
    assert [event["src_ip"] for event in running.stop()] == [scanner(n) for n in range(3)]
    assert "warning" not in running.messages


def test_damaged_state_is_set_aside_and_a_second_run_is_kept_out(watch, log, cli, tmp_path):
    append(log, lines(short_scan(0)))
    running = watch("--follow", log)
    again = cli("watch", "--follow", log, "--state", tmp_path / "run/state", status=1)
    assert "another watch follows the same file" in again.stderr
    running.stop()
    state = tmp_path / "run/state/neuropulse.db"
    state.write_bytes(state.read_bytes()[:8192] + b"\xff" * 8192)
    running = watch("--follow", log)
    first, repeat = running.stop()
    assert first == repeat
    assert "is damaged" in running.messages


def test_a_file_that_is_absent_or_no_log_makes_it_unhealthy(watch, log):
    running = watch("--follow", log)
    running.wait_for(lambda: "No such file" in running.get("/healthz")[1])
    append(log, "a,b\n1,2\n3,4\n")
    running.wait_for(lambda: "needs its own model" in running.get("/healthz")[1])
    assert running.get("/healthz")[0] == 503
    log.write_text("".join(lines(short_scan(0))))
    running.wait_for(lambda: running.get("/healthz")[0] == 200)


@pytest.mark.parametrize(
    "name", ["suricata/2021-home.eve.json", "nfdump/portscan-2018.csv", "argus/tabs.binetflow"]
)
def test_other_tools_logs_give_the_flows_that_their_files_do(watch, cli, public, tmp_path, name):
    path = tmp_path / "followed"
    path.write_text(public(f"formats/{name}").read_text().rstrip() + "\n")
    running = watch("--follow", path, "--flows", tmp_path / "flows")
    running.wait_for_inputs(len(path.read_text().splitlines()))
    running.stop()
    expected = cli("flows", path).stdout.splitlines()
    assert sorted((tmp_path / "flows").read_text().splitlines()) == sorted(expected)


@pytest.mark.parametrize("junk", ['{"ts": oops\n', '{"message": "hello"}\n', "some\twords\n"])
def test_a_log_whose_lines_become_unusable_is_unhealthy_until_one_is_not(watch, log, junk):
    append(log, [*lines(short_scan(0)), junk])
    running = watch("--follow", log)
    running.wait_for_inputs(151)
    assert running.get("/healthz")[0] == 200
    append(log, [junk] * 20)
    running.wait_for(lambda: "cannot be used" in running.get("/healthz")[1])
    append(log, lines(short_scan(1)))
    running.wait_for(lambda: running.get("/healthz")[0] == 200)


def test_an_incident_is_closed_once_after_a_day_without_it(watch, log):
    def browsing(hour):
        return lines([flow | {"ts": flow["ts"] + 3600 * hour} for flow in scenes.browsing()])

    append(log, [*lines(short_scan(0)), *browsing(20)])
    assert [note(event, "status") for event in watch("--follow", log).stop()] == ["opened"]
    append(log, browsing(26))
    running = watch("--follow", log)
    running.wait_for(lambda: running.metric("delivered_reports_total") == 1)
    running.kill()
    opened, closed = watch("--follow", log).stop()
    assert (closed["flow_id"], note(closed, "status")) == (opened["flow_id"], "closed")
