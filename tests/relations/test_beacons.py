import re

import pytest

from experiments.service import Watch, named, note
from tests.incidents import scenes
from tests.relations.sites import HOST, SERVER, calls, implant
from tests.watch.logs import ids


@pytest.mark.parametrize(("period", "count"), [(60, 20), (3600, 24)])
def test_a_beacon_is_reported_in_time(incidents, tmp_path, period, count):
    log = scenes.write(tmp_path / "conn.log", implant(period, count))
    assert incidents(log) == [("c2", HOST)]


@pytest.mark.parametrize(("period", "count"), [(60, 20), (3600, 24)])
def test_a_beacon_is_reported_without_any_names(incidents, tmp_path, period, count):
    log = scenes.write(tmp_path / "conn.log", calls(period, count))
    assert incidents(log) == [("c2", HOST)]


def test_a_busy_host_does_not_hide_a_beacon(events, tmp_path):
    visits = [
        scenes.flow(20 * i, HOST, f"198.51.{i // 200}.{i % 200 + 1}", 443, 900, 9000, "tcp", 9, 1)
        | {"service": "ssl", "server_name": f"www.site{i}.example"}
        for i in range(600)
    ]
    (found,) = events(scenes.write(tmp_path / "conn.log", visits, implant(600, 20)))
    assert found["dest_ip"] == SERVER


def test_its_reasons_can_be_checked_in_the_log(events, tmp_path):
    (found,) = events(scenes.write(tmp_path / "conn.log", implant(3600, 24)))
    activity, sharing, *causes = found["alert"]["metadata"]["reasons"]
    assert re.fullmatch(
        r"calls 203.0.113.99 on tcp/4444 every (59|60|61) min \(±[1-3]%\) for 23 h: "
        r"24 calls, 7,440 bytes sent, 2,880 bytes received",
        activity,
    )
    assert sharing == "no other host does"
    assert causes
    assert not any(" 0%" in cause for cause in causes)
    assert 0.5 < float(note(found, "confidence")) < 0.999


def test_an_interval_that_held_only_lately_is_called_so(events, tmp_path):
    early = [one | {"ts": one["ts"] - 4000} for one in calls(2, 200)]
    (found,) = events(scenes.write(tmp_path / "conn.log", early, implant(3600, 24)))
    assert ", lately every " in found["alert"]["metadata"]["reasons"][0]


def test_a_direction_without_bytes_is_left_out(events, tmp_path):
    (found,) = events(scenes.write(tmp_path / "conn.log", implant(600, 100, received=0)))
    assert "received" not in found["alert"]["metadata"]["reasons"][0]


def test_two_runs_with_a_store_give_what_one_gives(events, tmp_path):
    slow = implant(3600, 48)
    whole = events(scenes.write(tmp_path / "whole", slow))
    for number, part in enumerate((slow[:8], slow[8:60], slow[60:])):
        found = events(scenes.write(tmp_path / f"part{number}", part), "--state", tmp_path / "site")
    assert len(whole) == 1
    assert found == whole


def test_watch_and_detect_agree(events, tmp_path):
    log = scenes.write(tmp_path / "conn.log", scenes.browsing(), implant(3600, 24))
    with Watch(tmp_path / "run", "--follow", log) as watch:
        watch.wait_for(lambda: watch.events)
        found = watch.stop()
    expected = events(log)
    assert ("c2", HOST) in named(found)
    assert ids(found) == ids(expected)
    last = {event["flow_id"]: note(event, "confidence") for event in found}
    assert last == {event["flow_id"]: note(event, "confidence") for event in expected}
