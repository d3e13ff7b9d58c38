"""Lookups, handshakes, requests and leases from Zeek's and Suricata's logs."""

import json

import pytest

from tests.decode.frames import CLIENT, SERVER

TS = 1_700_000_000
TIME = "2023-11-14T22:13:20.000000+0000"
WEB = "203.0.113.7"


def ends(port, server=SERVER):
    return {"ts": TS, "id.orig_h": CLIENT, "id.orig_p": 40000, "id.resp_h": server} | {
        "id.resp_p": port
    }


def conn(port, proto="tcp", server=SERVER):
    return ends(port, server) | {"proto": proto, "conn_state": "SF", "duration": 1, "orig_bytes": 9}


ROWS = {
    "conn": [conn(53, "udp"), conn(80), conn(443), conn(8443, "udp")],
    "dns": [
        ends(53)
        | {"proto": "udp", "trans_id": 7, "query": "WWW.Example.org", "qtype": 1, "rcode": 0}
        | {"answers": ["cdn.example.net", WEB]}
    ],
    "http": [
        ends(80)
        | {"method": "GET", "host": "Site.example:80", "uri": "/secret?secret"}
        | {"referrer": "https://secret:secret@from.example/secret", "user_agent": '"Tool, 1'}
        | {"status_code": 200, "password": "secret"}
    ],
    "ssl": [ends(443) | {"version": "TLSv12", "server_name": "tls.example", "next_protocol": "h2"}],
    "quic": [ends(8443) | {"version": "1", "server_name": "quic.example", "client_protocol": "h3"}],
    "sip": [ends(80) | {"method": "INVITE", "call_id": "1", "status_code": 200}],
    "x509": [{"ts": TS, "fingerprint": "00"}],
}
EVENTS = [
    {"_path": "dns", "query": "www.example.org", "trans_id": 7, "qtype": 1, "rcode": 0}
    | {"answers": ["cdn.example.net", WEB]},
    {"_path": "http", "method": "GET", "host": "site.example", "referrer": "from.example"}
    | {"user_agent": '"Tool, 1', "status_code": 200},
    {"_path": "ssl", "version": "TLSv12", "server_name": "tls.example", "next_protocol": "h2"},
    {"_path": "ssl", "server_name": "quic.example", "next_protocol": "h3"},
]


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def each(change):
    return lines(change(path, row) for path, rows in ROWS.items() for row in rows)


def columns(path, rows):
    def cell(value):
        return ",".join(value) if isinstance(value, list) else str(value)

    table = [["#path", path], ["#fields", *rows[0]], *(map(cell, row.values()) for row in rows)]
    return "".join("\t".join(cells) + "\n" for cells in table)


def ecs(path, row):
    """What Filebeat's Zeek module makes of a row."""
    moved = {
        "ts": "@timestamp",
        "id.orig_h": "source.ip",
        "id.orig_p": "source.port",
        "id.resp_h": "destination.ip",
        "id.resp_p": "destination.port",
        "proto": "network.transport",
        "conn_state": "zeek.connection.state",
    }
    moved |= {
        "http": {"method": "http.request.method", "referrer": "http.request.referrer"}
        | {"status_code": "http.response.status_code", "uri": "url.original", "host": "url.domain"}
        | {"user_agent": "user_agent.original"},
        "ssl": {"server_name": "zeek.ssl.server.name"},
    }.get(path, {})
    record = {"host": {"name": "sensor"}}
    for key, value in (row | {"trans_depth": 1}).items():
        module = "connection" if path == "conn" else path
        *parents, last = moved.get(key, f"zeek.{module}.{key}").split(".")
        place = record
        for parent in parents:
            place = place.setdefault(parent, {})
        place[last] = value
    return record


ZEEK = {
    "fields": each(lambda _, row: row),
    "path": each(lambda path, row: row | {"_path": path}),
    "tagged": each(lambda path, row: {path: row}),
    "underscores": each(lambda _, row: {k.replace(".", "_"): v for k, v in row.items()}),
    "message": each(lambda _, row: {"@timestamp": TIME, "message": json.dumps(row)}),
    "decoded": each(lambda _, row: {"@timestamp": "2030-01-01T00:00:00Z", "json": row}),
    "ecs": each(ecs),
    "columns": "".join(columns(path, rows) for path, rows in ROWS.items()),
}
ZEEK["columns in messages"] = lines({"message": line} for line in ZEEK["columns"].splitlines())


def eve(kind, port, content, proto="UDP", *, back=False):
    pair = [(CLIENT, 40000), (SERVER, port)]
    (source, source_port), (destination, destination_port) = pair[::-1] if back else pair
    return {
        "timestamp": TIME,
        "flow_id": port,
        "event_type": kind,
        "src_ip": source,
        "src_port": source_port,
        "dest_ip": destination,
        "dest_port": destination_port,
        "proto": proto,
        kind: content,
    }


def eve_flow(port, proto="UDP"):
    return eve(
        "flow", port, {"start": TIME, "end": TIME, "pkts_toserver": 1, "bytes_toserver": 60}, proto
    )


QUESTION = {"rrname": "www.example.org", "rrtype": "A"}
ANSWERS = [
    {"rrname": "www.example.org", "rrtype": "CNAME", "rdata": "cdn.example.net"},
    {"rrname": "example.net", "rrtype": "SOA", "soa": {"mname": "ns.example.net"}},
    {"rrname": "cdn.example.net", "rrtype": "A", "rdata": WEB},
]


def eve_lookup(version, port):
    answer = {"type": "answer", "id": 7, "rcode": "NOERROR"}
    query = eve("dns", port, {"type": "query", "id": 7} | QUESTION)
    if version == 1:
        return [query, *(eve("dns", port, answer | one, back=True) for one in ANSWERS)]
    if version == 3:
        both = {"version": 3, "id": 7, "queries": [QUESTION]}
        response = both | {"type": "response", "rcode": "NOERROR", "answers": ANSWERS}
        return [
            eve("dns", port, both | {"type": "request", "rcode": "NOERROR"}),
            eve("dns", port, response, back=True),
        ]
    grouped = {"grouped": {"A": [WEB], "CNAME": ["cdn.example.net"]}}
    data = {"answers": ANSWERS} | grouped if version == 2 else grouped
    return [query, eve("dns", port, answer | QUESTION | {"version": 2} | data)]


EVE = lines(
    [
        *eve_lookup(2, 53),
        eve(
            "http",
            80,
            {"hostname": "Site.example", "url": "/secret", "http_method": "GET", "status": 200}
            | {"http_user_agent": '"Tool, 1', "http_refer": "http://from.example/?secret"},
            "TCP",
        ),
        eve(
            "tls", 443, {"sni": "tls.example", "version": "TLS 1.2", "server_alpns": ["h2"]}, "TCP"
        ),
        eve("quic", 8443, {"version": "1", "sni": "quic.example"}),
        eve("quic", 8443, {"version": "1", "ja3s": {"hash": "0"}}, back=True),
        eve("alert", 443, {}, "TCP") | {"tls": {"sni": "other.example"}, "dns": {"query": [{}]}},
        *(eve_flow(*one) for one in [(53,), (80, "TCP"), (443, "TCP"), (8443,)]),
    ]
)


@pytest.fixture(scope="module")
def read(cli):
    """The events, without their ends, and the flows."""

    def events_and_flows(text):
        result = cli("flows", "-", "--events", stdin=text.encode())
        assert result.stderr == ""
        assert "secret" not in result.stdout
        rows = [json.loads(line) for line in result.stdout.splitlines()]
        key = {*ends(0), "proto"}
        events = [{k: v for k, v in row.items() if k not in key} for row in rows if "_path" in row]
        return events, [row for row in rows if "_path" not in row]

    return events_and_flows


@pytest.mark.parametrize("form", ZEEK)
def test_each_form_of_zeeks_logs_gives_the_same_events(read, form):
    events, flows = read(ZEEK[form])
    assert events == EVENTS
    names = [flow.get("server_name") for flow in flows]
    assert names == [None, "site.example", "tls.example", "quic.example"]


def test_suricata_gives_the_events_that_zeek_gives(read):
    assert read(EVE)[0] == [*EVENTS[:3], {"_path": "ssl", "server_name": "quic.example"}]


@pytest.mark.parametrize("port", [53, 50053])
@pytest.mark.parametrize("version", [1, 2, "grouped", 3])
def test_each_version_of_eve_gives_its_answer_to_the_client(read, version, port):
    """Another client gets another name later, so only the client's own lookup gives this one."""
    other = eve_lookup(2, 53)[1] | {"src_ip": "192.0.2.9"}
    other["dns"] |= {"rrname": "other.example"}
    visit = eve_flow(443, "TCP") | {"dest_ip": WEB}
    events, flows = read(lines([*eve_lookup(version, port), other, eve_flow(port), visit]))
    assert {event["query"] for event in events} == {"www.example.org"}
    assert [one for event in events for one in event["answers"]] == ["cdn.example.net", WEB]
    assert flows[1]["server_name"] == "www.example.org"


def test_only_the_names_before_an_address_are_aliases(read):
    asked = [("MX", ["mail.example"]), ("TXT", ["TXT 3 a,b"]), ("A", ["a.example", "RRSIG 1 x"])]
    rows = [
        ends(53) | {"query": "x.example", "qtype_name": kind, "rcode_name": "REFUSED", "answers": a}
        for kind, a in asked
    ]
    netbios = [ends(137) | {"query": "WORKGROUP"}, conn(137, "udp")]
    events, _ = read(lines([*rows, conn(53, "udp"), *netbios]))
    found = [(event["qtype"], event["rcode"], event.get("answers")) for event in events]
    assert found == [(15, 5, None), (16, 5, None), (1, 5, ["a.example"])]


@pytest.mark.parametrize(
    "request_line",
    [
        {"method": "CONNECT", "uri": "far.example:443", "host": SERVER},
        {"method": "GET", "uri": "http://far.example/secret"},
        {"method": "GET", "uri": "http://secret:secret/1@far.example/", "host": "far.example"},
    ],
)
def test_a_request_to_a_proxy_names_the_far_server(read, request_line):
    _, (flow,) = read(lines([ends(8000) | request_line, conn(8000)]))
    assert (flow["server_name"], flow["is_proxied"]) == ("far.example", True)


def test_a_hostile_name_stays_printable(read):
    _, (flow,) = read(lines([ends(443) | {"server_name": 'A\x1b"\né.'}, conn(443)]))
    assert flow["server_name"] == 'a\\x1b"\\x0a\\xc3\\xa9'


@pytest.mark.parametrize(
    ("lease", "is_named"),
    [
        ({"assigned_addr": CLIENT, "msg_types": ["REQUEST", "ACK"]}, True),
        ({"requested_addr": CLIENT, "client_addr": "0.0.0.0", "msg_types": ["REQUEST"]}, True),
        ({"requested_addr": CLIENT, "msg_types": ["REQUEST", "NAK"]}, False),
        ({"requested_addr": CLIENT, "msg_types": ["DISCOVER"]}, False),
        (eve("dhcp", 67, {"dhcp_type": "ack", "hostname": "Pc-7", "assigned_ip": CLIENT}), True),
    ],
)
def test_a_lease_names_its_host(cli, lease, is_named):
    scan = [conn(port) | {"conn_state": "REJ", "ts": TS + port / 9} for port in range(1, 200)]
    text = lines([{"ts": TS, "host_name": "Pc-7"} | lease, *scan])
    report = cli("detect", "-", stdin=text.encode()).stdout
    assert "scan" in report
    assert (f"pc-7 ({CLIENT})" in report) == is_named


def test_services_are_in_zeeks_words(read):
    words = {"tls": "ssl", "http": "http", "quic": "quic", "dcerpc": "dce_rpc", "failed": None}
    _, flows = read(lines(eve_flow(n) | {"app_proto": word} for n, word in enumerate(words)))
    assert [flow.get("service") for flow in flows] == list(words.values())


def test_the_output_of_flows_reads_back_with_its_names_and_messages(cli, read):
    extra = {"service": "quic,ssl", "server_name": "far.example", "is_proxied": True}
    extra |= {"message_times": [0.0, 1.001, 60.5], "message_bytes": [517, 90, 4000000000]}
    text = ZEEK["fields"] + lines([conn(3128) | extra])
    assert read(text)[1][-1].items() >= extra.items()
    once = cli("flows", "-", "--events", stdin=text.encode()).stdout
    assert cli("flows", "-", "--events", stdin=once.encode()).stdout == once
