"""Flows from captures that the tests write."""

import gzip
import itertools
import struct

import pytest

from tests.decode.frames import CLIENT, SERVER, conversation, ethernet, ip, pcap, tcp, udp

QUERY = ip(17, udp(40000, 53, bytes(30)))
V6 = ("2001:db8::1", "2001:db8::2")
OUTER = ("203.0.113.1", "203.0.113.2")


def pick(flows, *names):
    return [tuple(flow.get(name) for name in names) for flow in flows]


@pytest.mark.parametrize(
    ("script", "state", "history"),
    [
        (">S", "S0", "S"),
        (">S <SA >A", "S1", "ShA"),
        (">S <SA >A >PA:10 <PA:20 >FA <FA >A", "SF", "ShADdFf"),
        (">S <SA >A >FA <FA >R", "SF", "ShAFfR"),
        (">S <SA >A >FA >R <FA", "SF", "ShAFRf"),
        (">S <RA", "REJ", "Sr"),
        (">S <SA >A >FA", "S2", "ShAF"),
        (">S <SA >A <FA", "S3", "ShAf"),
        (">S <SA >R", "RSTO", "ShR"),
        (">S <SA >A <R", "RSTR", "ShAr"),
        (">S >R", "RSTOS0", "SR"),
        ("<SA <R", "RSTRH", "^hr"),
        (">S >F", "SH", "SF"),
        ("<SA <FA", "SHR", "^hf"),
        ("<PA:5 >A", "OTH", "^dA"),
        (">SF", "SH", "Q"),
    ],
)
def test_tcp_states_and_history_are_zeeks(flows, script, state, history):
    found = flows(pcap(conversation(script)))
    assert pick(found, "id.orig_h", "conn_state", "history") == [(CLIENT, state, history)]


def test_payload_comes_from_sequence_numbers_across_a_wrap_a_gap_and_a_repeat(flows):
    packets = list(conversation(">S <SA >A >PA:100 >PA:200 >PA:300 <A >FA <FA", first=2**32 - 150))
    packets[4] = packets[3]
    (flow,) = flows(pcap(packets))
    assert (flow["orig_bytes"], flow["resp_bytes"], flow["history"]) == (600, 0, "ShADTaFf")
    assert (flow["orig_pkts"], flow["orig_ip_bytes"]) == (6, 6 * 40 + 500)
    assert (flow["ts"], flow["duration"]) == (1_700_000_000, 0.008)


def test_timeouts_follow_the_packets_clock(flows):
    syn, answer, data = conversation(">S <SA >PA:1")
    for frames, packets in [
        ([(0, syn), (3, syn), (6, syn)], [2, 1]),
        ([(0, syn), (0, answer), (299, data), (600, data)], [2, 1]),
        ([(0, QUERY), (59, QUERY), (118, QUERY), (179, QUERY)], [3, 1]),
    ]:
        assert [flow["orig_pkts"] for flow in flows(pcap(frames))] == packets


def test_steps_back_in_time_do_not_stop_the_clock(cli, flows, tmp_path):
    found = flows(
        pcap([(9e7, QUERY), (30, QUERY), (29, QUERY), (100, QUERY)]), "end all open flows: 1"
    )
    assert pick(found, "orig_pkts", "duration") == [(1, 0), (2, 1), (1, 0)]
    (tmp_path / "later").write_bytes(pcap([(250, QUERY)]))
    earlier = pcap([(0, QUERY), (100, QUERY)])
    assert len(cli("flows", tmp_path / "later", "-", stdin=earlier).stdout.splitlines()) == 3


def test_stray_numbers_add_no_payload(flows):
    syn, answer = conversation(">S <SA")
    stale = ip(6, tcp(80, 40000, "A", 5000, 9_000_000), SERVER, CLIENT)
    forged = [ip(6, tcp(40000, 80, "A", 2**29 * i, 2**29 * i)) for i in range(1, 4)]
    assert pick(flows(pcap([syn, stale, syn, answer, *forged])), "orig_bytes", "resp_bytes") == [
        (0, 0)
    ]


def test_a_new_syn_on_the_same_ports_is_a_new_flow(flows):
    packets = [*conversation(">S <RA"), *conversation(">S <SA"), *conversation(">S", first=9)]
    assert pick(flows(pcap(packets)), "conn_state") == [("REJ",), ("S1",), ("S0",)]


def test_icmp_pairs_requests_with_replies_and_sctp_keeps_its_ports(flows):
    packets = [
        ip(1, b"\x08" + bytes(17)),
        ip(1, bytes(18), SERVER, CLIENT),
        ip(1, b"\x03\x01" + bytes(6), SERVER, CLIENT),
        ip(132, struct.pack(">HH", 5000, 38412) + bytes(24)),
        ip(17, udp(53, 40000), SERVER, CLIENT),
    ]
    found = pick(flows(pcap(packets)), "id.orig_p", "id.resp_p", "resp_pkts", "conn_state")
    assert found == [
        (8, 0, 1, "OTH"),
        (3, 1, 0, "OTH"),
        (5000, 38412, 0, "OTH"),
        (40000, 53, 1, "SHR"),
    ]


def gre(flags, kind, payload):
    return ip(47, struct.pack(">HH", flags, kind) + payload, *OUTER)


def over_udp(port, payload):
    return ip(17, udp(50000, port, payload), *OUTER)


WRAPPED = {
    "ethernet": (1, ethernet(QUERY) + bytes(9)),
    "qinq": (1, ethernet(bytes.fromhex("0001810000020800") + QUERY, 0x88A8)),
    "vn-tag": (1, ethernet(bytes.fromhex("000000000800") + QUERY, 0x8926)),
    "snap": (1, ethernet(bytes.fromhex("aaaa030000000800") + QUERY, 66)),
    "mpls": (1, ethernet(bytes.fromhex("0001004000020140") + QUERY, 0x8847)),
    "pseudowire": (1, ethernet(bytes.fromhex("0002014000000000") + ethernet(QUERY), 0x8847)),
    "pppoe": (1, ethernet(bytes.fromhex("11000001003c0021") + QUERY, 0x8864)),
    "ppp": (9, bytes.fromhex("ff030021") + QUERY),
    "sll": (113, bytes(14) + b"\x08\x00" + QUERY),
    "sll2": (276, b"\x08\x00" + bytes(18) + QUERY),
    "null": (0, b"\x02\0\0\0" + QUERY),
    "loop": (108, b"\0\0\0\x02" + QUERY),
    "offloaded": (228, QUERY[:2] + bytes(2) + QUERY[4:]),
    "4in6": (229, ip(4, QUERY, *V6)),
    "gre": (101, gre(0xB000, 0x0800, bytes(12) + QUERY)),
    "erspan 1": (101, gre(0, 0x88BE, ethernet(QUERY))),
    "erspan 2": (101, gre(0x1000, 0x88BE, bytes(12) + ethernet(QUERY))),
    "erspan 3": (101, gre(0x1000, 0x22EB, bytes(15) + b"\x01" + bytes(8) + ethernet(QUERY))),
    "vxlan": (101, over_udp(4789, b"\x08" + bytes(7) + ethernet(QUERY))),
    "geneve": (101, over_udp(6081, bytes.fromhex("02006558") + bytes(12) + ethernet(QUERY))),
    "gtp-u 5g": (101, over_udp(2152, bytes.fromhex("34ff0042000000010000008501100100") + QUERY)),
}


@pytest.mark.parametrize("name", WRAPPED)
def test_each_link_and_tunnel_gives_the_inner_flow(flows, name):
    link_type, frame = WRAPPED[name]
    *outer, inner = flows(pcap([frame], link_type))
    assert [inner] == flows(pcap([QUERY]))
    assert len(outer) == (name in ["vxlan", "geneve", "gtp-u 5g"])


def test_tunnels_past_the_limit_count_as_flows_themselves(flows):
    nested = list(itertools.accumulate(range(6), lambda p, _: ip(4, p, *OUTER), initial=QUERY))
    assert pick(flows(pcap([nested[4]])), "ip_proto") == [(17,)]
    assert pick(flows(pcap([nested[5]])), "ip_proto") == [(4,)]
    assert pick(flows(pcap([gre(0, 0x0800, b"junk")]), "cut short"), "ip_proto") == [(47,)]
    tags = ethernet(bytes.fromhex("00018100") * 100 + QUERY, 0x8100)
    assert flows(pcap([tags], 1), "too many headers (1)") == []


def test_fragments_count_once_in_any_order(flows):
    segment = tcp(40000, 80, "PA", size=980)
    cuts = [(0, 8), (8, 504), (8, 504), (504, 1000)]
    four = [ip(6, segment[a:b], fragment=a // 8 | 0x2000 * (b < 1000)) for a, b in cuts]
    assert flows(pcap(four))[0] | {"ts": 0} == flows(pcap([ip(6, segment)]))[0] | {"ts": 0}
    options = b"\x2c" + bytes(7)
    six = [
        ip(0, options + struct.pack(">BBHI", 6, 0, a | (b < 1000), 9) + segment[a:b], *V6)
        for a, b in [(504, 1000), (0, 504)]
    ]
    assert pick(flows(pcap(six)), "id.resp_p", "orig_pkts", "orig_ip_bytes") == [(80, 1, 1048)]
    assert flows(pcap(four[:-1]), "lack a fragment were skipped: 1") == []


def test_a_short_snap_length_changes_nothing(flows):
    packets = [*conversation(">S <SA >A >PA:700 <PA:1400 >FA <FA"), QUERY]
    assert flows(pcap(packets, snap=34)) == flows(pcap(packets))
    assert flows(pcap(packets[:1], snap=30), "a header is cut short (1)") == []


def test_a_flow_goes_on_into_the_next_file(cli, flows, tmp_path):
    syn, *rest = conversation(">S <SA >A >FA <FA")
    halves = [ip(17, udp(1, 2), fragment=0x2000), ip(17, bytes(8), fragment=1)]
    packets = list(enumerate([syn, *halves, *rest]))
    (tmp_path / "0").write_bytes(pcap(packets[:2]))
    (tmp_path / "1").write_bytes(gzip.compress(pcap(packets[2:])))
    whole = cli("flows", "-", stdin=pcap(packets)).stdout
    assert cli("flows", tmp_path / "0", tmp_path / "1").stdout == whole


def test_cut_off_or_damaged_capture_gives_what_was_read(cli, flows):
    whole = pcap([QUERY] * 3)
    assert pick(flows(whole[:-5], "cut off in packet 3"), "orig_pkts") == [(2,)]
    result = cli("flows", "-", stdin=whole + b"\xff" * 99, status=1)
    assert "cannot read packet 4" in result.stderr
    assert '"orig_pkts":3' in result.stdout
    packed = gzip.compress(pcap([QUERY] * 9000), 0)
    result = cli("flows", "-", stdin=packed[:-5000], status=1)
    assert "damaged or cut short" in result.stderr
    assert '"orig_pkts":' in result.stdout


def test_unknown_link_type_is_named(cli):
    assert "its link type, 802.11" in cli("flows", "-", stdin=pcap([QUERY], 105), status=1).stderr
