"""Packets that a mirror port, a bridge or `any` shows more than once."""

import random
import struct

import pytest

from tests.decode.frames import conversation, ethernet, ip, pcap, tcp, udp
from tests.decode.test_segments import V6, exchange, routed, vlan, with_id

LEFT_OUT = "duplicate packets, as from a mirror port, were left out: "
QUERY = ip(17, udp(40000, 53, bytes(30)))
TRAFFIC = [
    (n / 10, packet)
    for n, packet in enumerate(exchange("tcp") + exchange("udp") + exchange("icmp"))
]


def packet_counts(flows):
    return [flow["orig_pkts"] for flow in flows]


def mirrored(timed, copies, delay=0.0):
    return sorted(
        ((time + n * delay, packet) for time, packet in timed for n in range(copies)),
        key=lambda item: item[0],
    )


@pytest.mark.parametrize(("copies", "delay"), [(2, 0), (4, 0), (2, 0.00004), (12, 0.00001)])
def test_copies_change_no_flow(flows, copies, delay):
    found = flows(pcap(mirrored(TRAFFIC, copies, delay)), f"{LEFT_OUT}{16 * (copies - 1)}\n")
    assert found == flows(pcap(TRAFFIC))


@pytest.mark.parametrize(
    ("copy_of", "delay"),
    [
        (lambda packet: b"\x02" * 12 + vlan(packet)[12:], 0.00002),
        (lambda packet: vlan(packet) + bytes(20), 0.00002),
        (lambda packet: vlan(routed(packet)), 0.05),
    ],
    ids=["mac", "padding", "ttl"],
)
def test_a_copy_may_differ_in_what_a_switch_or_router_changes(flows, copy_of, delay):
    frames = [
        frame
        for time, packet in TRAFFIC
        for frame in [(time, vlan(packet)), (time + delay, copy_of(packet))]
    ]
    assert flows(pcap(frames, 1), LEFT_OUT + "16") == flows(pcap(TRAFFIC))


def test_a_mirrored_trunk_has_both_kinds_of_copy(flows):
    frames = [(t, f) for t, p in TRAFFIC for f in (vlan(p, 10), vlan(routed(p), 20))]
    assert flows(pcap(mirrored(frames, 2), 1), LEFT_OUT) == flows(pcap(TRAFFIC))


def test_late_copies_are_known_once_they_are_common(flows):
    packets = [(n / 10, with_id(QUERY, n + 1)) for n in range(200)]
    assert packet_counts(flows(pcap(mirrored(packets, 2, 0.004)), LEFT_OUT)) == [207]


def test_retransmissions_count(flows):
    syn, answer, data = conversation(">S <SA >PA:10")
    timed = [(0, syn), (1, syn), (1.1, answer), (1.2, data), (1.20001, with_id(data, 8))]
    (flow,) = flows(pcap(timed))
    assert (flow["orig_pkts"], flow["history"]) == (4, "ShDT")
    assert flows(pcap(mirrored(timed, 2)), LEFT_OUT + "5") == [flow]


def test_packets_without_an_id_differ_by_payload_options_or_any_part_of_an_address(flows):
    questions = [ip(17, udp(40000, 53, bytes(29) + bytes([kind])), *V6) for kind in (1, 28)]
    ack = bytearray(tcp(40000, 80, "A"))
    ack[12] = 0x80
    sacks = [ip(6, ack + struct.pack(">III", 0x0101050A, 100, end), *V6) for end in (200, 300)]
    syns = [ip(6, tcp(40000, 22, "S"), V6[0], f"2001:db8:{n}::1") for n in (1, 2)]
    found = flows(pcap([(0, packet) for packet in questions + sacks + syns]))
    assert sorted(packet_counts(found)) == [1, 1, 2, 2]


@pytest.mark.parametrize("rate", [200, 2000, 10**5, 10**8])
def test_a_flood_of_equal_packets_counts_in_full(flows, rate):
    generator = random.Random(rate)
    times = sorted(generator.uniform(2, 2 + 1000 / rate) for _ in range(1000))
    flood = [(time, ip(17, udp(1, 2, bytes(9)))) for time in times]
    assert packet_counts(flows(pcap(flood))) == [1000]
    assert flows(pcap(mirrored(TRAFFIC + flood, 2)), LEFT_OUT + "1016") == flows(
        pcap(TRAFFIC + flood)
    )


def test_a_flood_from_several_ports_or_with_a_lower_ttl_counts(flows):
    flood = [(n / 10**5, ip(17, udp(1024 + n % 50, 9))) for n in range(5000)]
    assert packet_counts(flows(pcap(flood), "")) == [100] * 50
    hidden = [(0, ethernet(QUERY))] + [(0, ethernet(routed(QUERY)))] * 1000
    assert packet_counts(flows(pcap(hidden, 1), LEFT_OUT + "16")) == [985]


def test_prompt_copies_do_not_hide_a_packet_that_is_sent_twice(flows):
    twice = [(2 + n / 5000, ip(17, udp(40000, 53), *V6)) for n in range(2)]
    assert flows(pcap(mirrored(TRAFFIC + twice, 2)), LEFT_OUT) == flows(pcap(TRAFFIC + twice))


def test_ids_that_are_equal_by_chance_do_not_make_a_flood_look_mirrored(flows):
    generator = random.Random(1)
    ids = [generator.randrange(2**16) for _ in range(10_000)]
    flood = [(n / 10**5, with_id(QUERY, number)) for n, number in enumerate(ids)]
    prompt = sum(number in ids[max(n - 5, 0) : n] for n, number in enumerate(ids))  # Within 50 us.
    assert packet_counts(flows(pcap(flood))) == [10_000 - prompt]
