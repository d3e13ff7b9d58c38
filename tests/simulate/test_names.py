import ipaddress
import json
import re
from collections import Counter, defaultdict

import pytest

RESERVED = (".example", ".test", ".invalid")
ENDS = ("id.orig_h", "id.orig_p", "id.resp_h", "id.resp_p", "proto")


def parse(text):
    rows = [json.loads(line) for line in text.splitlines()]
    return [row for row in rows if "_path" not in row], [row for row in rows if "_path" in row]


def simulate(cli, *options):
    return parse(cli("simulate", "traffic", "-o", "-", "--format", "json", *options).stdout)


def first_seed(cli, patterns, *options):
    """The first seed whose traffic has what a test is about."""
    for seed in range(1, 100):
        arguments = ("-o", "-", "--format", "json", "--seed", seed, *options)
        text = cli("simulate", "traffic", *arguments).stdout
        if all(re.search(pattern, text) for pattern in patterns):
            return seed
    raise AssertionError(f"no seed has {patterns}")


def read_capture(cli, tmp_path, *options):
    cli("simulate", "traffic", "-o", tmp_path / "a.pcap", *options)
    return parse(cli("flows", "--events", tmp_path / "a.pcap").stdout)


def timeless(events):
    return Counter(json.dumps({**event, "ts": 0}) for event in events)


def ends(row):
    return tuple(row[key] for key in ENDS)


def counts(flows):
    totals = defaultdict(Counter)
    for flow in flows:
        for key in ("orig_pkts", "resp_pkts", "orig_bytes", "resp_bytes"):
            totals[ends(flow)][key] += flow[key]
    return totals


def packets_between_hosts(flows):
    totals = Counter()
    for flow in flows:
        hosts = frozenset((flow["id.orig_h"], flow["id.resp_h"]))
        totals[hosts] += flow["orig_pkts"] + flow["resp_pkts"]
    return totals


def test_a_capture_gives_back_the_events_and_the_counts_of_their_flows(cli, tmp_path):
    flows, events = simulate(cli, "--seed", 2)
    read_flows, read_events = read_capture(cli, tmp_path, "--seed", 2)
    assert {event["_path"] for event in events} >= {"dns", "ssl", "http"}
    assert len({event["ja4"] for event in events if "ja4" in event}) > 3
    assert timeless(read_events) == timeless(events)
    written, read = counts(flows), counts(read_flows)
    assert all(read[ends(event)] == written[ends(event)] for event in events)


def test_a_server_has_one_name_in_lookups_and_handshakes(cli):
    flows, events = simulate(cli, "--no-attacks")
    asked = {answer: event["query"] for event in events for answer in event.get("answers", [])}
    hellos = [event for event in events if "server_name" in event and event["id.resp_h"] in asked]
    assert len(hellos) > 50
    assert all(hello["server_name"] == asked[hello["id.resp_h"]] for hello in hellos)
    secure = [
        flow
        for flow in flows
        if (flow["id.resp_p"], flow["proto"], flow["conn_state"]) == (443, "tcp", "SF")
        and flow["id.resp_h"].startswith("100.")
    ]
    assert sum("server_name" in flow for flow in secure) > 0.7 * len(secure)


def test_attackers_have_reserved_names_that_the_table_lists(cli, tmp_path):
    seed = first_seed(cli, [r'"server_name":"[^"]*","label":"c2"', '"qtype":16'])
    table = cli("simulate", "traffic", "-o", tmp_path / "a.json", "--seed", seed).stdout
    flows, events = parse((tmp_path / "a.json").read_text())
    (beacon,) = {
        flow["server_name"] for flow in flows if flow["label"] == "c2" and "server_name" in flow
    }
    tunnel = {ends(flow) for flow in flows if flow["label"] == "tunnel"}
    queries = [event["query"] for event in events if ends(event) in tunnel]
    assert len(set(queries)) == len(queries) > 50
    (domain,) = {".".join(query.split(".")[-2:]) for query in queries}
    assert beacon.endswith(RESERVED)
    assert domain.endswith(RESERVED)
    assert f" {beacon} (" in table
    assert f" {domain} via " in table


def test_later_sites_have_ipv6_with_its_own_headers_and_answers(cli, tmp_path):
    options = ("--sites", 2, "--no-attacks")
    options += ("--seed", first_seed(cli, ['"ip_proto":58', r'"answers":\["2001:'], *options))
    flows, events = simulate(cli, *options)
    of_ipv6 = [flow for flow in flows if ":" in flow["id.orig_h"]]
    assert 100 < len(of_ipv6) < len(flows)
    networks = [ipaddress.ip_network(text) for text in ("fd00::/8", "2001:db8::/32")]
    for address in {flow[end] for flow in of_ipv6 for end in ("id.orig_h", "id.resp_h")}:
        assert any(ipaddress.ip_address(address) in network for network in networks)
    assert {flow["ip_proto"] for flow in of_ipv6} == {6, 17, 58}
    for flow in of_ipv6:
        header = 60 if flow["proto"] == "tcp" else 48
        assert flow["orig_ip_bytes"] >= flow["orig_bytes"] + header * flow["orig_pkts"]
    answers = {
        (event["qtype"], ":" in event["answers"][0]) for event in events if "answers" in event
    }
    assert answers == {(1, False), (28, True)}

    read_flows, read_events = read_capture(cli, tmp_path, *options)
    assert timeless(read_events) == timeless(events)
    written, read = packets_between_hosts(of_ipv6), packets_between_hosts(read_flows)
    assert all(read[hosts] == count for hosts, count in written.items() if count < 20_000)


def test_a_host_that_sends_dhcp_gives_its_name(cli, tmp_path):
    options = ("--no-attacks", "--seed", first_seed(cli, ['"_path":"dhcp"'], "--no-attacks"))
    leases = [
        {(event["assigned_addr"], event["host_name"]) for event in events if "host_name" in event}
        for _, events in (simulate(cli, *options), read_capture(cli, tmp_path, *options))
    ]
    assert leases[0] == leases[1]
    assert len(leases[0]) == len({address for address, _ in leases[0]}) > 0


def conversation(port, proto, *events, **fields):
    key = dict(zip(ENDS, ("10.0.0.5", 40_000, "192.0.2.9", port, proto), strict=True))
    key["ts"] = 1_700_000_000
    flow = key | {"duration": 0.5, "conn_state": "SF", "history": "Dd"}
    if proto == "tcp":
        flow["history"] = "ShADdFf"
    for side in ("orig", "resp"):
        packets = 20 if proto == "tcp" else 1
        flow[f"{side}_pkts"], flow[f"{side}_bytes"] = packets, 1000
        flow[f"{side}_ip_bytes"] = 1000 + packets * (40 if proto == "tcp" else 28)
    return [*(key | event for event in events), flow | fields]


@pytest.fixture
def background(tmp_path):
    lookup = {"query": "a.example", "trans_id": 7, "qtype": 1, "rcode": 0}
    answers = ["b.example", "192.0.2.1"]  # They fit only with a pointer to "example".
    request = {"method": "GET", "host": "c.example", "user_agent": "Agent/1", "status_code": 404}
    rows = [
        *conversation(53, "udp", {"_path": "dns", **lookup, "answers": answers}, resp_bytes=59),
        *conversation(80, "tcp", {"_path": "http", **request, "referrer": "http://d.example/"}),
        *conversation(
            443,
            "tcp",
            {"_path": "ssl", "version": "TLSv12", "server_name": "e.example"},
            duration=200,
            message_times=[0, 60, 121.5, 190],
            message_bytes=[700, 100, 120, 80],
        ),
    ]
    path = tmp_path / "real.json"
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def test_a_background_keeps_its_events_at_each_site(cli, tmp_path, background):
    _, real = parse(cli("flows", "--events", background).stdout)
    options = ("--background", background, "--no-attacks", "--sites", 2)
    flows, events = simulate(cli, *options)
    assert len(real) == 3
    assert timeless(events) == timeless(real + real)
    assert sorted(event["ts"] for event in events) == sorted(flow["ts"] for flow in flows)
    _, read = read_capture(cli, tmp_path, *options)
    assert len([event.pop("ja4") for event in read if event["_path"] == "ssl"]) == 2
    assert timeless(read) == timeless(events)


def test_a_capture_sends_a_clients_messages_at_their_times(cli, tmp_path, background):
    flows, _ = read_capture(cli, tmp_path, "--background", background, "--no-attacks")
    (flow,) = [flow for flow in flows if flow["id.resp_p"] == 443]
    assert flow["message_times"] == pytest.approx([0, 60, 121.5, 190], abs=0.1)
    assert flow["message_bytes"] == [700, 100, 120, 80]
    assert (flow["duration"], flow["orig_pkts"], flow["resp_pkts"]) == (200, 20, 20)
    assert (flow["conn_state"], flow["server_name"]) == ("SF", "e.example")
