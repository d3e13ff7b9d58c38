"""The ranking of relations, from files and from a store."""

import hashlib
import json
import random

import pytest

from experiments.service import Watch
from tests.incidents import scenes
from tests.incidents.test_names import ESCAPED, HOST, HOSTILE, SERVER, event, lease, lookup, write

RESOLVER, NEIGHBOURS = "10.0.0.53", [f"10.0.1.{i}" for i in range(1, 41)]
SHARED = "198.51.100.200"


def site(folder, name="evil.example"):
    """A beacon that looks its name up each time, a laptop, and a server that 40 hosts call once."""
    calls = scenes.beacon(HOST, SERVER)
    times = [call["ts"] - scenes.START - 0.1 for call in calls]
    asked = [scenes.flow(time, HOST, RESOLVER, 53, 30, 46, "udp") for time in times]
    draw = random.Random(1)
    shared = [
        scenes.flow(draw.uniform(0, 900), host, SHARED, 443, 900, 9000, packets=12, seconds=1)
        for host in NEIGHBOURS
    ]
    pages = [flow for flow in scenes.browsing("10.0.0.20") if flow["id.resp_p"] == 443]
    return write(
        folder,
        conn=sorted(calls + asked + shared + pages, key=lambda flow: flow["ts"]),
        dns=[lookup(flow, name, SERVER) for flow in asked],
        dhcp=[lease("Laptop-7")],
    )


@pytest.fixture(scope="module")
def logs(folder):
    return site(folder / "hunted")


@pytest.fixture(scope="module")
def hunt(cli):
    def call(*arguments):
        lines = cli("hunt", *arguments, "--json").stdout.splitlines()
        return [json.loads(line) for line in lines]

    return call


def test_the_beacon_leads_and_each_relation_has_one_line(hunt, logs):
    first, *others = found = hunt(logs)
    assert (first["source"], first["source_name"]) == (HOST, "laptop-7")
    assert (first["target"], first["addresses"], first["port"]) == ("evil.example", [SERVER], 4444)
    assert (first["calls"], first["sent_bytes"], first["received_bytes"]) == (200, 62000, 24000)
    assert first["interval"] == pytest.approx(10, abs=1.1)
    assert first["first_seen"] == scenes.START
    assert first["reasons"][0].startswith("calls evil.example on tcp/4444")
    servers = {f["id.resp_h"] for f in scenes.browsing() if f["id.resp_p"] == 443}
    assert sorted(one["target"] for one in others) == sorted([*servers] + [SHARED] * 40)
    scores = [one["score"] for one in found]
    assert scores == sorted(scores, reverse=True)
    unjudged = [one for one in found if not one["class"]]
    assert unjudged == found[-len(unjudged) :]
    assert {one["score"] for one in unjudged} == {0}
    assert [one["calls"] for one in unjudged] == sorted(x["calls"] for x in unjudged)[::-1]
    assert [bool(one["reasons"]) for one in found] == [i < 50 for i in range(len(found))]
    assert hunt(logs, "--threads", 1) == found
    assert hunt(logs, "--top", 3) == found[:3]


def test_the_hosts_that_share_a_target_are_counted_exactly(hunt, logs):
    (relation,) = hunt(logs, "--host", NEIGHBOURS[1])
    assert relation["hosts"] == 40
    assert relation["other_hosts"] == [NEIGHBOURS[0], *NEIGHBOURS[2:9]]


def test_a_host_by_address_or_name_has_its_lookups_too(cli, hunt, logs):
    found = hunt(logs, "--host", HOST)
    assert sorted(one["kind"] for one in found) == ["connections", "lookups"]
    assert hunt(logs, "--host", "LAPTOP-7") == found
    result = cli("hunt", logs, "--host", "nobody")
    assert result.stdout == "No relations.\n"
    assert "nobody" in result.stderr


def test_one_connection_does_not_hide_a_tunnel_under_its_domain(hunt, tmp_path):
    asked = [scenes.flow(i / 2, HOST, RESOLVER, 53, 120, 200, "udp") for i in range(300)]
    names = (hashlib.sha256(bytes(i)).hexdigest()[:60] + ".evil.example" for i in range(300))
    call = scenes.flow(200, HOST, SERVER, 443, 900, 9000, packets=12)
    dns = [lookup(flow, name) for flow, name in zip(asked, names, strict=True)]
    hello = event(call, version="TLSv13", cipher="C", server_name="evil.example")
    found = hunt(write(tmp_path, conn=[*asked, call], dns=dns, ssl=[hello]))
    assert [(one["kind"], one["calls"]) for one in found] == [("lookups", 300), ("connections", 1)]


def test_the_text_is_short_and_marks_what_alerts(cli, hunt, logs):
    overview, table = cli("hunt", logs).stdout.split("\n\n")[:2]
    found, rows = hunt(logs), table.splitlines()[1:]
    assert f"Relations: {len(found)}," in overview
    assert ["*" in row for row in rows] == [one["alert"] for one in found[:20]]
    assert rows[0].split()[1:5] == [HOST, "evil.example", "tcp/4444", "200"]
    assert max(map(len, rows)) <= 100


def test_a_name_stays_text(cli, hunt, tmp_path):
    logs = site(tmp_path, HOSTILE + ".example")
    assert ESCAPED + ".example" in [one["name"] for one in hunt(logs, "--host", HOST)]
    text = cli("hunt", logs).stdout
    assert "\x1b" not in text
    assert "\u202e" not in text


def test_a_store_ranks_as_its_input_did_and_is_only_read(cli, hunt, logs, tmp_path):
    state = tmp_path / "state"
    cli("detect", logs, "--state", state)
    before = (state / "neuropulse.db").read_bytes()
    assert hunt("--state", state) == hunt(logs, "--state", state) == hunt(logs)
    later = [call | {"ts": call["ts"] + 2000} for call in scenes.beacon(HOST, SERVER)]
    more = scenes.write(tmp_path / "more.json", later)
    assert hunt(more, "--state", state)[0]["calls"] == 400
    assert (state / "neuropulse.db").read_bytes() == before


def test_the_default_is_the_store_of_a_running_watch(cli, hunt, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    state = tmp_path / "neuropulse"
    assert "there is no store" in cli("hunt", status=1).stderr
    assert not state.exists()
    first = scenes.write(tmp_path / "first.json", scenes.beacon(HOST, SERVER))
    second = scenes.write(tmp_path / "second.json", scenes.beacon("10.0.0.10", SERVER))
    with Watch(tmp_path / "one", "--follow", first, "--state", state) as one:
        with Watch(tmp_path / "two", "--follow", second, "--state", state) as two:
            two.wait_for(lambda: [found["calls"] for found in hunt()] == [200, 200])
        assert [found["hosts"] for found in hunt()] == [2, 2]
        assert one.process.poll() is None


def test_bad_input_is_refused(cli, model, logs, tmp_path):
    assert "missing.log" in cli("hunt", tmp_path / "missing.log", status=1).stderr
    assert "table" in cli("hunt", logs, "-m", model, status=1).stderr
    cli("hunt", logs, "--top", 0, status=2)
    (tmp_path / "neuropulse.db").write_text("no database " * 100)
    assert "neuropulse.db" in cli("hunt", "--state", tmp_path, status=1).stderr
