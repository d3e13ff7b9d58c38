"""Followed logs whose flows come in parts."""

import json
import time

import pytest

from tests.features.test_one_direction import lookups
from tests.incidents import scenes
from tests.watch.logs import append, eve_hello, eve_records, joined, lines

PORTS = range(50000, 50020)


def records(minute):
    return lines(*(eve_records(minute, port) for port in PORTS))


def test_a_flow_that_ends_before_it_is_scored_has_its_name(watch, log, tmp_path):
    later = [eve_hello(1000, 40000)]
    append(log, lines([eve_hello(0.1, 50000)], eve_records(0, 50000), later))
    running = watch("--follow", log, "--flows", tmp_path / "flows")
    assert running.wait_for(lambda: joined(tmp_path / "flows")) == [("n50000.example", 10, 10)]


def test_scored_flows_go_on_after_a_kill_and_keep_their_names(watch, log, tmp_path):
    append(log, lines(eve_hello(0.1, port) for port in PORTS) + records(0))
    options = ("--follow", log, "--flows", tmp_path / "flows")
    running = watch(*options)
    running.wait_for(lambda: running.metric("records_total") == len(PORTS))
    log.rename(tmp_path / "gone")
    append(log, lines([eve_hello(1, 40000)]))
    running.wait_for_inputs(3 * len(PORTS) + 1)
    time.sleep(1.5)  # A rotation brings a checkpoint.
    running.kill()
    (tmp_path / "gone").unlink()
    append(log, records(1))
    running = watch(*options)
    running.wait_for_inputs(2 * len(PORTS))
    running.stop()
    assert joined(tmp_path / "flows") == [(f"n{port}.example", 20, 20) for port in PORTS]


@pytest.mark.parametrize("indent", [None, 2])
def test_a_json_array_goes_on_after_a_restart(watch, log, tmp_path, indent):
    rows = ",\n".join(json.dumps(flow, indent=indent) for flow in scenes.scan()[:3])
    text = f"[\n{rows}\n]\n".splitlines(keepends=True)
    half = len(text) // 2
    for part in (text[:half], text[half:]):
        append(log, part)
        running = watch("--follow", log, "--flows", tmp_path / "flows")
        running.wait_for_inputs(len(part))
        running.stop()
        assert "warning" not in running.messages
    assert len(joined(tmp_path / "flows")) == 3


def test_it_says_when_it_sees_only_one_direction(watch, log):
    append(log, lines(scenes.scan()[:50]))
    running = watch("--follow", log)
    running.wait_for(lambda: running.metric("records_total") == 50)
    assert running.metric("one_direction") == 0
    append(log, lines(lookups("^d")))
    running.wait_for(lambda: running.metric("one_direction") == 1)
    assert running.messages.count("only one direction") == 1
