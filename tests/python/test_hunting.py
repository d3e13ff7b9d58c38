import json
from datetime import UTC, datetime

import pytest

import neuropulse
from tests.incidents import scenes
from tests.incidents.test_hunt import HOST, SERVER, site


def test_hunt_gives_the_lines_of_the_command(cli, tmp_path):
    logs = site(tmp_path / "logs")
    found = neuropulse.hunt(logs)
    assert found[0]["first_seen"] == datetime.fromtimestamp(scenes.START, UTC)
    times = ("first_seen", "last_seen")
    assert [one | {key: one[key].timestamp() for key in times} for one in found] == [
        json.loads(line) for line in cli("hunt", logs, "--json").stdout.splitlines()
    ]
    neuropulse.detect(logs, state=tmp_path / "state")
    assert neuropulse.hunt(state=tmp_path / "state", top=5) == found[:5]
    assert [one["source"] for one in neuropulse.hunt(logs, host="laptop-7")] == [HOST, HOST]
    with pytest.raises(neuropulse.Error, match="no files and no store"):
        neuropulse.hunt()


def test_detect_takes_lists_of_indicators(tmp_path):
    log = scenes.write(tmp_path / "conn.json", scenes.beacon(HOST, SERVER)[:1])
    bad, empty = tmp_path / "bad.txt", tmp_path / "empty.txt"
    bad.write_text(f"a.example\n{SERVER} # a note\n")
    empty.touch()
    with pytest.warns(UserWarning, match="empty.txt: the list has no entries"):
        (found,) = neuropulse.detect(log, intel=[bad, empty])
    assert found["matches"] == [{"list": str(bad), "line": 2, "entry": SERVER, "note": "a note"}]
    assert neuropulse.detect(log, intel=bad) == [found]
    with pytest.raises(neuropulse.Error, match=r"conn\.json:1"):
        neuropulse.detect(log, intel=log)
