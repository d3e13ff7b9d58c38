"""Lists of indicators: their forms, their incidents, and the relations from before them."""

import json
import re

import jsonschema
import pytest

from experiments.program import ROOT
from experiments.service import Watch, note
from tests.incidents import scenes
from tests.incidents.test_names import HOST, PROXY, SERVER, event, lease, lookup, write
from tests.store.test_store import query
from tests.watch.logs import append, lines

RESOLVER, NAME, JA4 = "10.0.0.53", "cdn.evil.example", "t13d1516h2_8daaf6152771_02713d6af862"
ZEEK = "#fields\tindicator\tindicator_type\tmeta.source\tmeta.desc\n"


def call(time=1, source=HOST, target=SERVER, port=443):
    return scenes.flow(time, source, target, port, 900, 9000, packets=12, seconds=1)


def hello(flow, name):
    return event(flow, version="TLSv13", cipher="C", server_name=name, ja4=JA4)


def later(seconds):
    """Harmless flows, enough of them to move the clock."""
    return [call(seconds + i, "10.0.0.20", f"198.51.100.{i + 1}") for i in range(8)]


@pytest.fixture(scope="module")
def visit(folder):
    """One lookup and one connection, which no network would report."""
    asked = scenes.flow(0, HOST, RESOLVER, 53, 30, 46, "udp")
    return write(
        folder / "visit",
        conn=[asked, call(), *later(10)],
        dns=[lookup(asked, NAME, SERVER)],
        ssl=[hello(call(), NAME)],
        dhcp=[lease("Laptop-7")],
    )


@pytest.fixture
def listing(tmp_path):
    def save(text):
        (tmp_path / "bad.txt").write_text(text)
        return ("--intel", tmp_path / "bad.txt")

    return save


def entries(events):
    return sorted(e["alert"]["metadata"]["intel_entries"] for e in events if is_intel(e))


def is_intel(event):
    return note(event, "class") == "intel"


@pytest.mark.parametrize(
    ("text", "entry"),
    [
        (SERVER, SERVER),
        (
            "# a comment\n; another\n! a third\n\n203.0.113.64/26   ; feed.example",
            "203.0.113.64/26",
        ),
        ("203.0.0.0/16\n203.0.113.77/24", "203.0.113.0/24"),
        ("203.0.113[.]99:443", SERVER),
        (f"http://{SERVER}/24", SERVER),
        ("\ufeffEvil.Example.\r\n", "evil.example"),
        ("*.evil.example # a note", "evil.example"),
        ("||evil.example^", "evil.example"),
        (f"hxxps://user@{NAME.replace('.', '[.]')}:8443/a?b=http://c.example", NAME),
        (
            "127.0.0.1 localhost\nff02::1 ip6-allnodes\n0.0.0.0 a.example evil.example",
            "evil.example",
        ),
        ('"Domain","Malware"\n"evil.example","Some RAT"', "evil.example"),
        (JA4, JA4),
        (ZEEK + "203.0.113.0/24\tIntel::SUBNET\tfeed\t-", "203.0.113.0/24"),
        (ZEEK + f"{SERVER}/1\tIntel::URL\tfeed", SERVER),
        (ZEEK + f"{JA4}\tIntel::JA4\tfeed\t-", JA4),
    ],
)
def test_one_flow_opens_an_incident_that_names_the_entry(events, visit, listing, text, entry):
    (found,) = events(visit, *listing(text))
    assert entries([found]) == [[entry]]
    assert note(found, "intel_lists").endswith("bad.txt")
    assert (found["src_ip"], found["dest_ip"], found["dest_port"]) == (HOST, SERVER, 443)
    assert (found["alert"]["signature_id"], found["alert"]["severity"]) == (1900006, 1)


def test_near_misses_and_the_ranges_of_a_firewall_match_nothing(events, visit, listing):
    misses = ["vil.example", f"a.{NAME}", "203.0.113.98", "203.0.113.0/26", JA4[:-1] + "3"]
    assert events(visit, *listing("\n".join([*misses, "10.0.0.0/8", "::/8"]))) == []


def test_ipv6_proxies_lookups_and_international_names_match(events, listing, tmp_path):
    asked = scenes.flow(0, HOST, RESOLVER, 53, 30, 46, "udp")
    proxied = call(2, "10.0.0.10", PROXY, 3128)
    logs = write(
        tmp_path / "logs",
        conn=[asked, call(1, "fd00::9", "2001:db8::7"), proxied],
        dns=[lookup(asked, "a.xn--bcher-kva.example")],
        http=[event(proxied, trans_depth=1, method="CONNECT", host=SERVER, uri=f"{SERVER}:443")],
    )
    found = events(logs, *listing(f"Bücher.example\n[2001:db8::]/32\n{SERVER}"))
    assert entries(found) == [["2001:db8::/32"], [SERVER], ["xn--bcher-kva.example"]]


def test_the_example_in_the_docs_is_read(cli, visit, listing):
    page = (ROOT / "docs/hunting.md").read_text()
    example = re.findall(r"### Plain lists\n\n```\n(.*?)```", page, re.DOTALL)[0]
    result = cli("detect", visit, *listing(example))
    assert "(line 3): what follows an entry is its note" in result.stdout
    assert "(line 5): it matches a.evil.example too" in result.stdout


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("203.0.113.999", "is not an address"),
        ("203.0.113.0/33", "is not an address"),
        ("203.0.113.0/255.255.255.0", "is not an address"),
        ("203.0.113.1-203.0.113.9", "is not an address"),
        ("d41d8cd98f00b204e9800998ecf8427e", "is not an address"),
        ("someone@mail.example", "is not an address"),
        ("<html>", "is not an address"),
        ("0.0.0.0/0", "every address"),
        ("203.0.113.1 - 203.0.113.9", "a line of its own"),
        ("a.example,b.example", "a line of its own"),
        ("a.example\tIntel::DOMAIN", "#fields"),
        ("#fields indicator indicator_type", "tabs"),
    ],
)
def test_a_bad_line_is_named_with_its_cause(cli, visit, listing, line, cause):
    message = cli("detect", visit, *listing(f"good.example\n{line}\n"), status=1).stderr
    assert "bad.txt:2: " in message
    assert cause in message


def test_zeeks_notes_stay_text_and_other_types_get_one_warning(cli, visit, listing, tmp_path):
    rows = "evil.example\tIntel::DOMAIN\tfeed\t<img src=x>\x1b[2J\n"
    rows += "a@b.example\tIntel::EMAIL\tfeed\t-\n" * 2 + "ab12\tIntel::FILE_HASH\tfeed\t-\n"
    result = cli("detect", visit, *listing(ZEEK + rows), "--report", tmp_path / "page.html")
    assert f"intel: laptop-7 ({HOST}) > {NAME} ({SERVER})" in result.stdout
    assert "bad.txt (line 2): feed: <img src=x>" in result.stdout
    assert "\x1b" not in result.stdout
    assert "<img" not in (tmp_path / "page.html").read_text()
    (warning,) = result.stderr.splitlines()
    assert re.search("left out: 3 .*Intel::EMAIL.*Intel::FILE_HASH", warning)


def test_the_allow_list_takes_the_class(cli, visit, listing):
    text = cli("detect", visit, *listing("evil.example"), "--allow", f"{HOST} intel").stdout
    assert "No incidents. The allow-list silenced 2 flows." in text


def test_a_stored_match_shows_once_its_allow_rule_is_gone(incidents, visit, listing, tmp_path):
    options = (visit, "--state", tmp_path / "site", *listing("evil.example"))
    assert incidents(*options, "--allow", f"{HOST} intel") == []
    assert incidents(*options) == [("intel", HOST)]
    assert incidents(*options) == []


def test_a_beacon_to_a_listed_server_is_also_a_beacon(incidents, listing, tmp_path):
    log = scenes.write(tmp_path / "beacon.json", scenes.beacon(HOST, SERVER))
    assert incidents(log, *listing(SERVER)) == [("c2", HOST), ("intel", HOST)]


def test_listed_strangers_rank_lower_and_are_gathered(events, listing, tmp_path):
    probes = [
        scenes.flow(30 * i, f"203.0.113.{i % 250 + 1}", f"10.0.{i % 200}.7", 23) for i in range(500)
    ]
    log = scenes.write(tmp_path / "probes.json", probes, [call(5, SERVER, HOST, 22)])
    found = [one for one in events(log, *listing("203.0.113.0/24")) if is_intel(one)]
    assert [(note(one, "flows"), one["alert"]["severity"]) for one in found] == [
        ("500", 3),
        ("1", 3),
    ]
    assert (found[1]["src_ip"], found[1]["dest_ip"]) == (SERVER, HOST)


def test_a_host_has_an_incident_for_each_entry_up_to_eight(events, listing, tmp_path):
    servers = [f"203.0.113.{i}" for i in range(1, 31)]
    log = scenes.write(tmp_path / "many.json", [call(i, HOST, to) for i, to in enumerate(servers)])
    found = [one for one in events(log, *listing("\n".join(servers))) if is_intel(one)]
    assert len({one["flow_id"] for one in found}) == len(found) == 8
    assert sum(int(note(one, "flows")) for one in found) == 30


@pytest.mark.parametrize("entry", ["evil.example", SERVER, JA4])
def test_a_call_from_last_week_is_reported_once(events, visit, listing, tmp_path, entry):
    state = ("--state", tmp_path / "state")
    today = scenes.write(tmp_path / "today.json", later(7 * 86400))
    assert events(visit, *state) == events(today, *state) == []
    (found,) = events(today, *state, *listing(entry))
    assert entries([found]) == [[entry]]
    assert (found["src_ip"], found["dest_ip"], found["dest_port"]) == (HOST, SERVER, 443)
    assert (note(found, "suspect_names"), note(found, "target_names")) == ("laptop-7", NAME)
    assert found["flow"]["start"].startswith("2023-11-14")
    assert "src_port" not in found
    assert query(state[1], "SELECT suspect, target FROM incidents") == [(HOST, SERVER)]
    assert events(today, *state, *listing(entry)) == []


def test_a_call_that_was_reported_is_not_found_again_in_the_store(events, visit, listing, tmp_path):
    options = (*listing("evil.example"), "--state", tmp_path / "state")
    assert len(events(visit, *options)) == 1
    assert events(scenes.write(tmp_path / "today.json", later(7 * 86400)), *options) == []


def test_an_incident_without_a_sample_is_in_every_output(cli, events, visit, listing, tmp_path):
    state, page = ("--state", tmp_path / "state"), tmp_path / "page.html"
    cli("detect", visit, *state)
    text = cli("detect", visit, *state, *listing("evil.example"), "--report", page).stdout
    assert f"intel: laptop-7 ({HOST}) > {NAME} ({SERVER})" in text
    assert "Sample:" not in text
    left = float(re.findall(r'class="mark" x="([^"]+)"', page.read_text())[0])
    assert 0 < left < 200
    # It is still open, so it goes on from the store.
    again = write(tmp_path / "again", conn=[call(500)], ssl=[hello(call(500), NAME)])
    (found,) = events(again, *state, *listing("evil.example"))
    assert (note(found, "flows"), "src_port" in found) == ("3", True)


def test_its_events_pass_the_schema_of_suricata(cli, events, visit, listing, public, tmp_path):
    schema = json.loads(public("formats/suricata/eve-schema.json").read_text())
    cli("detect", visit, "--state", tmp_path / "state")
    for options in ((), ("--state", tmp_path / "state")):
        (found,) = events(visit, *listing(SERVER), *options)
        jsonschema.validate(found, schema)


def test_watch_reloads_its_lists_and_keeps_them_if_the_new_are_bad(listing, tmp_path):
    log = scenes.write(tmp_path / "conn.json", [call()], later(10))
    config = tmp_path / "watch.toml"
    config.write_text(f'follow = "{log}"\nintel = ["{listing("other.example")[1]}"]\n')
    options = ("--config", config, "-o", tmp_path / "run/eve.json")

    def opened(service):
        return [e["src_ip"] for e in service.events if note(e, "status") == "opened"]

    with Watch(tmp_path / "run", *options) as service:
        service.wait_for(lambda: service.metric("records_total") >= 9)
        listing(SERVER)
        service.reload()
        service.wait_for(lambda: opened(service) == [HOST])
        service.reload()
        listing("not an entry")
        service.reload()
        service.wait_for_message("reload is refused.*bad.txt:1")
        append(log, lines([call(30, "10.0.0.10")]))
        service.wait_for(lambda: len(opened(service)) == 2)
        service.stop()
    listing(SERVER)
    with Watch(tmp_path / "run", *options) as service:
        service.stop()
        assert opened(service) == [HOST, "10.0.0.10"]


def test_lists_are_not_for_tables(cli, model, table, listing):
    assert "--intel" in cli("detect", table, "-m", model, *listing(SERVER), status=2).stderr
    assert (
        "traffic" in cli("watch", "--follow", table, "-m", model, *listing(SERVER), status=1).stderr
    )
