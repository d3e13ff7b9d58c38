"""The service states that release 0.1.0 saved are migrated once, and whole."""

import json
import lzma
import shutil
from pathlib import Path

import pytest

from experiments.service import Watch, named, note
from tests.incidents import scenes
from tests.released.make_fixtures import HERE, SLOW_HOST, traffic_halves
from tests.store.test_store import query
from tests.watch.logs import append, ids

SAVED = Path(__file__).parent / "0.1.0"


def unpacked(name):
    return lzma.decompress((SAVED / f"{name}.xz").read_bytes())


@pytest.fixture
def resume(tmp_path):
    shutil.copytree(SAVED / "state", tmp_path / "run/state")

    def run(name, lines, *options):
        with Watch(tmp_path / "run", "--follow", HERE / name, *options, cwd=tmp_path) as watch:
            watch.wait_for_inputs(lines)
            return watch.stop(), watch.messages

    return run


def undelivered(name):
    return [json.loads(line) for line in unpacked(f"{name}.undelivered").splitlines()]


def test_a_log_goes_on_with_its_place_hosts_incidents_and_reports(resume, events, tmp_path):
    first, second = traffic_halves()
    append(tmp_path / "conn.log", first + second)
    # The built-in model changes, and its confidence in this beacon may not depend on a few flows.
    model = ("-m", tmp_path / "traffic.model")
    model[1].write_bytes(unpacked("traffic.model"))
    found, messages = resume("conn.log", len(second), *model)
    assert f"Records: {len(second):,}." in messages
    kept = undelivered("conn.log")
    assert found[: len(kept)] == kept
    news = found[len(kept) :]
    assert {note(event, "status") for event in news if ids([event]) <= ids(kept)} == {"updated"}
    assert ids(news) == ids(events(tmp_path / "conn.log", *model))
    assert ("c2", SLOW_HOST) in named(news)

    def confidence(reports):
        return [note(e, "confidence") for e in reports if e["src_ip"] == SLOW_HOST][-1]

    # Without the hosts' past, the same flows would have had fewer before them.
    def flows_so_far(state):
        counts = "SELECT max(record ->> 'channel_flows') FROM samples, incidents"
        return query(state, f"{counts} WHERE incident = id AND suspect = '{SLOW_HOST}'")

    (tmp_path / "rest.log").write_text("".join(second))
    events(tmp_path / "rest.log", *model, "--state", tmp_path / "rest")
    whole = events(tmp_path / "conn.log", *model, "--state", tmp_path / "whole")
    assert confidence(news) == confidence(whole)
    migrated = flows_so_far(tmp_path / "run/state")
    assert flows_so_far(tmp_path / "rest") != migrated == flows_so_far(tmp_path / "whole")
    (scan,) = (event for event in news if event["src_ip"] == scenes.SCANNER)
    assert 950 < int(note(scan, "flows")) <= 1000

    again, messages = resume("conn.log", 0)
    assert again == found
    assert "migrating" not in messages
    assert events(tmp_path / "conn.log", "--state", tmp_path / "run/state") == []


def test_a_table_goes_on_with_its_place_incidents_and_reports(resume, tmp_path):
    (tmp_path / "table.model").write_bytes(unpacked("table.model"))
    (tmp_path / "rows.csv").write_bytes(unpacked("table.csv"))
    found, messages = resume("rows.csv", 201, "-m", tmp_path / "table.model")
    assert "Records: 201." in messages
    kept = undelivered("rows.csv")
    assert found[: len(kept)] == kept
    news = [tuple(note(event, key) for key in ("class", "status", "rows")) for event in found[1:]]
    assert sorted(news) == [("jamming", "opened", "20"), ("uplink_flood", "updated", "10")]
    assert len(ids(found)) == 2


def test_a_damaged_state_is_left_as_it_is(resume, tmp_path):
    (state,) = tmp_path.glob("run/state/conn.log-*/state")
    state.write_bytes(state.read_bytes()[:-9])
    first, _ = traffic_halves()
    append(tmp_path / "conn.log", first)
    found, messages = resume("conn.log", len(first))
    assert "is damaged" in messages
    # The network for relations knows the second beacon by then, which the release did not.
    known = [event for event in found if event["src_ip"] != SLOW_HOST]
    assert ids(known) == ids(undelivered("conn.log"))
    assert state.exists()
