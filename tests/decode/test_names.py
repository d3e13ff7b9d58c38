"""What `flows --events` reads in the payloads of packets."""

import json
import random

import pytest

from experiments import payloads
from experiments.payloads import client_hello, dhcp, dns, records, server_hello, sized
from tests.decode import frames
from tests.decode.talks import connection, crypto_frame, datagram, initial, pieces

ENDS = ("ts", "id.orig_h", "id.orig_p", "id.resp_h", "id.resp_p", "proto", "trans_id", "qtype")
CHAIN = [
    ("a.example", "cdn.example"),
    ("cdn.example", "2001:db8::1"),
    ("other.example", "192.0.2.9"),
]
OK = b"HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n"


@pytest.fixture
def read(cli):
    """The events without their ends, and the flows."""

    def call(packets, snap=65535):
        output = cli("flows", "-", "--events", stdin=frames.pcap(packets, snap=snap)).stdout
        rows = [json.loads(line) for line in output.splitlines()]
        events = [{k: v for k, v in row.items() if k not in ENDS} for row in rows if "_path" in row]
        return events, [row for row in rows if "_path" not in row]

    return call


def get(host, more=b""):
    return b"GET /x HTTP/1.1\r\nHost: " + host + b"\r\n" + more + b"\r\n"


def tls(name, **more):
    return {"_path": "ssl", "server_name": name, "next_protocol": "h2", "ja4": payloads.JA4} | more


@pytest.mark.parametrize("port", [53, 8080])
@pytest.mark.parametrize("transport", ["udp", "tcp"])
def test_a_lookup_has_its_chain_and_no_stray_record(read, transport, port):
    query, answer = dns("A.Example"), dns("a.example", CHAIN)
    packets = [datagram(query, port), datagram(answer, port, back=True)]
    if transport == "tcp":
        packets = connection(*pieces(sized(2, query), 2), ("<", sized(2, answer)), port=port)
    events, (flow,) = read(packets)
    answers = ["cdn.example", "2001:db8::1"]
    assert events == [{"_path": "dns", "query": "a.example", "rcode": 0, "answers": answers}]
    assert flow["service"] == "dns"


def test_answers_find_their_questions_in_one_segment_and_in_any_order(read):
    asked = b"".join(sized(2, dns(name)) for name in ("a.example", "b.example", "c.example"))
    answered = sized(2, dns("b.example", [], 3)) + sized(2, dns("a.example", []))
    events, _ = read(connection((">", asked), ("<", answered), port=53))
    codes = [(event["query"], event.get("rcode")) for event in events]
    assert codes == [("a.example", 0), ("b.example", 3), ("c.example", None)]


def test_what_only_resembles_dns_gives_no_question(read):
    loop = dns("a")[:12] + b"\1a\xc0\x0c\0\1\0\1"
    netbios = dns("A" * 32)[:-4] + b"\0\x20\0\1"
    lookalikes = [(loop, 53), (netbios, 137), (dns("a.example") + b"more", 9000)]
    assert read([datagram(payload, port) for payload, port in lookalikes])[0] == []


@pytest.mark.parametrize("seed", range(4))
def test_a_hello_is_read_however_it_is_split_ordered_and_repeated(read, seed):
    draw = random.Random(seed)
    hello = records(client_hello(b"Evil.Example", 3000), draw.choice([90, 16_384]))
    packets = connection(
        *pieces(hello, draw.randint(100, 1400)), ("<", records(server_hello())), port=8
    )
    segments = packets[2:-1] + draw.sample(packets[2:-1], 2)
    draw.shuffle(segments)
    events, (flow,) = read(packets[:2] + segments + packets[-1:])
    assert events == [tls("evil.example", version="TLSv13")]
    assert (flow["service"], flow["server_name"]) == ("ssl", "evil.example")


@pytest.mark.parametrize(
    "before",
    [
        [("<", b"220 mail ready\r\n"), (">", b"STARTTLS\r\n"), ("<", b"220 go on\r\n")],
        [(">", bytes.fromhex("0000000804d2162f")), ("<", b"S")],
    ],
)
def test_a_hello_may_follow_another_protocol(read, before):
    turns = before + pieces(records(client_hello(b"db.example", 2000)), 1400)
    *opening, first, second = connection(*turns, port=25)
    assert read([*opening, first, second])[0] == [tls("db.example")]
    assert read([*opening, second, first])[0] == [tls("db.example")]


def test_a_short_snap_length_gives_missing_values_and_no_part_of_a_name(read):
    hello, request = records(client_hello(b"evil.example")), get(b"evil.example")
    events, (flow,) = read(connection((">", hello)), snap=40 + len(hello) - 3)
    assert events == [{"_path": "ssl", "next_protocol": "h2"}]
    assert "server_name" not in flow
    assert read(connection((">", request)), snap=40 + len(request) - 7)[0] == [
        {"_path": "http", "method": "GET"}
    ]
    answer = dns("a.example", [("a.example", "192.0.2.7"), ("a.example", "192.0.2.8")])
    (lookup,), _ = read([datagram(answer, back=True)], snap=28 + len(answer) - 1)
    assert lookup["answers"] == ["192.0.2.7"]


@pytest.mark.parametrize("version", [1, 2])
def test_a_quic_hello_is_read_from_frames_in_any_order(read, version):
    hello = client_hello(b"quic.example", 1200)
    acknowledge = bytes([2, 0, 0, 0, 0])
    first = crypto_frame(900, hello[900:]) + b"\1\0\0" + crypto_frame(0, hello[:100])
    second = initial(acknowledge + crypto_frame(100, hello[100:900]), version, 1)
    packets = [datagram(packet, 7) for packet in (initial(first, version), second)]
    events, (flow,) = read([*packets, (1, packets[0]), (2, packets[1])])
    assert events == [tls("quic.example", version="TLSv13", ja4="q" + payloads.JA4[1:])]
    assert flow["service"] == "quic,ssl"


def test_quic_keeps_its_first_keys_when_the_server_picks_an_id(read):
    hello = client_hello(b"quic.example", 1200)
    reply = b"\xc0\0\0\0\1\0" + sized(1, b"server") + b"\0" + sized(1, bytes(40))
    packets = [
        datagram(initial(crypto_frame(0, hello[:1000])), 443),
        datagram(reply, 443, back=True),
        datagram(initial(crypto_frame(1000, hello[1000:]), 1, 1, destination_id=b"server"), 443),
    ]
    assert read(packets)[1][0]["server_name"] == "quic.example"


def test_a_quic_packet_with_a_wrong_tag_gives_no_name(read):
    packet = initial(crypto_frame(0, client_hello(b"quic.example")))
    assert read([datagram(packet[:-1] + bytes([packet[-1] ^ 1]), 443)])[0] == []


def test_a_request_keeps_no_path_query_cookie_credential_or_body(read):
    body = get(b"secret.example")
    head = b"POST /secret?key=secret HTTP/1.1\r\nhOsT:\tShop.Example:8443 \r\nCookie: secret\r\n"
    head += (
        b"Authorization: Basic secret\r\nReferer: https://me:secret@from.example/secret?secret\n"
    )
    head += b"User-Agent: Agent/1\r\nContent-Length: %d\r\n\r\n" % len(body)
    turns = [*pieces(head, 30), (">", body), ("<", b"HTTP/1.1 100 Go on\r\n\r\n")]
    turns += [("<", b"HTTP/1.1 403 No\r\n\r\n"), ("<", body), (">", get(b"b.example")), ("<", OK)]
    events, (flow,) = read(connection(*turns, port=4444))
    first = {"method": "POST", "host": "shop.example", "referrer": "from.example"}
    assert events == [
        {"_path": "http", "user_agent": "Agent/1", "status_code": 403} | first,
        {"_path": "http", "method": "GET", "host": "b.example", "status_code": 200},
    ]
    assert flow["server_name"] == "shop.example"


@pytest.mark.parametrize(
    "head",
    [
        get(b"a.example", b"Referer: cart.jsp;jsessionid=secret\r\n"),
        get(b"a.example", b"Referer: \\\\server\\secret.doc\r\n"),
        get(b"a.example;secret", b"User-Agent: a\rCookie: secret\r\n"),
        b"GET http://secret:secret/secret@a.example/ HTTP/1.1\r\n\r\n",
    ],
)
def test_an_odd_request_keeps_no_secret_either(read, head):
    (event,), _ = read(connection((">", head)))
    assert "secret" not in json.dumps(event)


def test_only_mdns_gives_an_event_for_each_of_many_questions(read):
    asking = bytearray(dns("a.local") + b"\xc0\x0c\0\x1c\0\1" * 2)
    asking[5] = 3
    assert [len(read([datagram(bytes(asking), port)])[0]) for port in (53, 5353)] == [1, 3]


def test_pipelined_requests_get_no_status_that_may_be_anothers(read):
    events, _ = read(connection((">", get(b"a.example") + get(b"b.example")), ("<", OK + OK)))
    assert [(e["host"], "status_code" in e) for e in events] == [
        ("a.example", False),
        ("b.example", False),
    ]


@pytest.mark.parametrize("target", [b"evil.example:443", b"203.0.113.9:443"])
def test_a_flow_through_a_proxy_has_the_name_behind_it(read, target):
    turns = [(">", b"CONNECT " + target + b" HTTP/1.1\r\n\r\n"), ("<", OK)]
    _, (flow,) = read(connection(*turns, (">", records(client_hello(b"evil.example"))), port=8080))
    assert (flow["server_name"], flow["is_proxied"]) == ("evil.example", True)
    assert flow["service"] == "http,ssl"


def test_a_flow_without_a_name_takes_its_clients_lookup_or_else_the_sites(read):
    def lookup(client, name):
        return datagram(dns(name, [(name, frames.SERVER)]), back=True, ends=(client, "192.0.2.53"))

    def call(client, port, *turns):
        return connection(*turns, port=port, ends=(client, frames.SERVER))

    packets = [*call("192.0.2.1", 1), lookup("192.0.2.1", "own.example")]
    packets += [lookup("192.0.2.2", "site.example"), *call("192.0.2.1", 2), *call("192.0.2.3", 3)]
    packets += call("192.0.2.1", 4, (">", get(frames.SERVER.encode())))
    packets += [
        *call("192.0.2.1", 5, (">", get(b"said.example"))),
        lookup("192.0.2.1", "late.example"),
    ]
    names = {f["id.resp_p"]: f.get("server_name") for f in read(packets)[1] if f["proto"] == "tcp"}
    assert names == {
        1: None,
        2: "own.example",
        3: "site.example",
        4: "own.example",
        5: "said.example",
    }


def test_a_host_name_goes_only_to_the_address_that_the_server_grants(read):
    def request(client, options):
        return datagram(
            dhcp(3, client, options), 67, ends=("0.0.0.0", "255.255.255.255"), own_port=68
        )

    def answer(client, kind, address):
        return datagram(dhcp(kind, client, {}, address), 67, back=True, own_port=68)

    packets = [request(1, {12: b"Visitor", 50: bytes([10, 0, 0, 5])}), answer(1, 6, "0.0.0.0")]
    packets += [request(2, {81: b"\4\0\0\x08laptop-7\4corp\0"}), answer(2, 5, "10.0.0.9")]
    packets += [request(3, {12: b"printer\0", 50: bytes([10, 0, 0, 6]), 54: bytes(4)})]
    packets += [datagram(dhcp(5, 4, {12: b"forged"}, "10.0.0.9"), 9)]
    leases = {event["assigned_addr"]: event["host_name"] for event in read(packets)[0]}
    assert leases == {"10.0.0.9": "laptop-7", "10.0.0.6": "printer"}


def test_messages_are_split_at_pauses_and_leave_out_repeats(read):
    *opening, a, b, c, d = connection(*((">", bytes(size)) for size in (10, 20, 30, 40)))
    _, (flow,) = read([*opening, (0.5, a), (1.2, b), (30, c), (45, c), (60.25, d)])
    assert (flow["message_times"], flow["message_bytes"]) == ([0.5, 30, 60.25], [30, 30, 40])
    assert "message_times" not in read([*opening, a, b])[1][0]


@pytest.mark.parametrize(
    ("capture", "name"),
    [
        ("quic-v2.pcapng", "test"),
        ("quic-29.pcap", "localhost"),
        ("quic_frags_ch_out_of_order_same_packet_craziness.pcapng", "sb-ssl.google.com"),
        ("tls_2_reasms.pcapng", "i.instagram.com"),
        ("http_ua_splitted_in_two_pkts.pcapng", "va.origin.startappservice.com"),
    ],
)
def test_real_handshakes_give_the_names_that_tshark_reads(cli, public, capture, name):
    assert f'"server_name":"{name}"' in cli("flows", public(f"handshakes/{capture}")).stdout
