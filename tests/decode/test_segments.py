"""The same addresses on several VLANs or tunnel ids."""

import itertools
import struct

import pytest

from tests.decode.frames import CLIENT, SERVER, conversation, ethernet, ip, pcap, tcp, udp

OUTER = ("203.0.113.1", "203.0.113.2")
V6 = ("2001:db8::1", "2001:db8::2")


def vlan(packet, *ids):
    kinds = [0x8100] * len(ids) + [0x0800]
    tags = b"".join(struct.pack(">HH", *tag) for tag in zip(ids, kinds[1:], strict=True))
    return ethernet(tags + packet, kinds[0])


def gre(flags, kind, header, payload):
    return ethernet(ip(47, struct.pack(">HH", flags, kind) + header + payload, *OUTER))


def over_udp(port, payload):
    return ethernet(ip(17, udp(50000, port, payload), *OUTER))


WRAP = {
    "vlan": vlan,
    "outer tag": lambda p, n: vlan(p, n, 5),
    "inner tag": lambda p, n: vlan(p, 5, n),
    "untagged or vlan": lambda p, n: vlan(p) if n == 10 else vlan(p, n),
    "vxlan": lambda p, n: over_udp(4789, struct.pack(">II", 8 << 24, n << 8) + ethernet(p)),
    "geneve": lambda p, n: over_udp(6081, struct.pack(">II", 0x6558, n << 8) + ethernet(p)),
    "gtp-u": lambda p, n: over_udp(2152, struct.pack(">BBHI", 0x30, 255, len(p), n) + p),
    "gre": lambda p, n: gre(0xA000, 0x0800, struct.pack(">II", len(p), n), p),
    "erspan 2": lambda p, n: gre(0x1000, 0x88BE, struct.pack(">III", len(p), n, 0), ethernet(p)),
    "erspan 3": lambda p, n: gre(0, 0x22EB, struct.pack(">IQ", n << 16, 0), ethernet(p)),
}


def with_id(packet, number):
    return packet[:4] + struct.pack(">H", number) + packet[6:]


def routed(packet):
    at = 8 if packet[0] == 0x45 else 7
    return packet[:at] + bytes([packet[at] - 1]) + packet[at + 1 :]


def exchange(protocol, tenant=1):
    """Packets whose sizes and numbers are the tenant's own."""
    data, name = bytes(100 * tenant), struct.pack(">H", tenant)
    if protocol == "tcp":
        script = f">S <SA >A >PA:{len(data)} <PA:{2 * len(data)} >FA <FA >A"
        packets = conversation(script, first=tenant * 10**8)
    elif protocol == "udp":
        query, answer = udp(40000, 53, name + data), udp(53, 40000, name + 2 * data)
        packets = [ip(17, query), ip(17, answer, SERVER, CLIENT)] * 2
    else:
        echo = bytes(3) + name + bytes(2) + data
        packets = [ip(1, b"\x08" + echo), ip(1, b"\x00" + echo, SERVER, CLIENT)] * 2
    return [with_id(packet, 100 * tenant + n) for n, packet in enumerate(packets)]


def is_reply(packet):
    return packet[12] == 198


def interleave(*lists):
    return list(itertools.chain(*zip(*lists, strict=True)))


@pytest.fixture
def inner(flows):
    """The flows of Ethernet frames, without their times and without the tunnels themselves."""

    def read(frames):
        found = [f for f in flows(pcap(frames, 1)) if f["id.orig_h"] not in OUTER]
        return sorted(str(flow | {"ts": 0, "duration": 0}) for flow in found)

    return read


@pytest.fixture
def alone(inner):
    """The flows that each list of packets gives in a capture of its own."""
    return lambda *lists: sorted(flow for packets in lists for flow in inner(map(vlan, packets)))


@pytest.mark.parametrize("protocol", ["tcp", "udp", "icmp"])
@pytest.mark.parametrize("name", WRAP)
def test_tenants_stay_apart_and_each_flow_stays_whole(inner, alone, name, protocol):
    one, two = exchange(protocol, 1), exchange(protocol, 2)
    expected = alone(one, two)

    def wrap(packets, out, back):
        return [WRAP[name](packet, back if is_reply(packet) else out) for packet in packets]

    for backs in [(10, 20), (11, 21)]:
        first, second = wrap(one, 10, backs[0]), wrap(two, 20, backs[1])
        frames = interleave(first, second)
        assert inner(frames) == expected
        frames[2:4] = frames[3], frames[2]  # The second tenant is answered first.
        assert inner(frames) == expected


@pytest.mark.parametrize("protocol", ["tcp", "udp", "icmp"])
@pytest.mark.parametrize("name", WRAP)
def test_a_packet_that_a_router_forwards_counts_once(inner, alone, name, protocol):
    def trunk(packets, near, far):
        for packet in packets:
            came, went = (far, near) if is_reply(packet) else (near, far)
            yield from (WRAP[name](packet, came), WRAP[name](routed(packet), went))

    one, two = exchange(protocol, 1), exchange(protocol, 2)
    frames = list(trunk(one, 10, 20))
    assert inner(frames) == alone(one)
    assert inner(interleave(frames, list(trunk(two, 30, 40)))) == alone(one, two)
    for lost in range(1, len(frames)):
        assert inner(frames[:lost] + frames[lost + 1 :]) == alone(one), lost


def test_copies_may_lag_and_a_real_repeat_still_counts(inner, alone):
    packets = [ip(17, udp(40000, 53, bytes(size)), *V6) for size in (1, 2, 3)]
    burst = [vlan(p, 10) for p in packets] + [vlan(routed(p), 20) for p in packets]
    assert inner(burst * 2) == alone(packets * 2)


def test_a_tunnel_that_is_routed_and_a_tag_that_is_removed_make_copies(inner, alone):
    packets = exchange("tcp")
    tunnelled = [WRAP["vxlan"](packet, 7)[14:] for packet in packets]
    trunk = interleave([vlan(p, 10) for p in tunnelled], [vlan(routed(p), 20) for p in tunnelled])
    assert inner(trunk) == alone(packets)
    stripped = interleave([vlan(p, 10) for p in packets], [vlan(p) for p in packets])
    assert inner(stripped) == alone(packets)


@pytest.mark.parametrize("skipped", [0, 2])
def test_clones_that_send_the_same_bytes_stay_apart(inner, alone, skipped):
    packets = exchange("tcp")[skipped:]
    frames = interleave(*([vlan(packet, n) for packet in packets] for n in (10, 20)))
    assert inner(frames) == alone(packets, packets)


def test_priorities_and_mpls_labels_split_nothing(inner, alone):
    packets = exchange("udp")
    assert inner([vlan(p, n << 13 | 10) for n, p in enumerate(packets)]) == alone(packets)
    assert inner([vlan(p, 0x2000) if n < 2 else vlan(p) for n, p in enumerate(packets)]) == alone(
        packets
    )
    labels = [struct.pack(">I", (16 + n) << 12 | 0x140) + p for n, p in enumerate(packets)]
    assert inner([ethernet(frame, 0x8847) for frame in labels]) == alone(packets)


def test_a_connection_goes_on_after_a_handover(inner, alone):
    packets = exchange("tcp")
    frames = [WRAP["gtp-u"](p, 1 + is_reply(p) + 2 * (n > 2)) for n, p in enumerate(packets)]
    assert inner(frames) == alone(packets)


def test_another_tenants_packet_is_no_answer_to_a_syn(inner, alone):
    syn, stray = exchange("tcp", 1)[0], exchange("tcp", 2)[4]
    assert inner([vlan(syn, 10), vlan(stray, 20)]) == alone([syn], [stray])


def test_fragments_are_joined_within_their_segment(inner, alone):
    def pieces(size):
        segment = tcp(40000, 80, "PA", size << 20, size=size)
        return [ip(6, segment[:64], fragment=0x2000), ip(6, segment[64:], fragment=8)]

    one, two = pieces(100), pieces(300)
    first = [vlan(piece, 10) for piece in one]
    assert inner(interleave(first, [vlan(piece, 20) for piece in two])) == alone(one, two)
    assert inner(interleave(first, [vlan(routed(piece), 20) for piece in one])) == alone(one)


def test_flows_past_the_limit_for_one_key_lose_no_packet(flows):
    found = flows(pcap([vlan(ip(17, udp(68, 67)), n) for n in range(1, 301)], 1))
    assert (len(found), sum(flow["orig_pkts"] for flow in found)) == (256, 300)


def test_zeeks_capture_of_one_connection_on_three_vlans_gives_three(flows, public):
    found = flows(public("captures/vlan-collisions.pcap"))
    assert [(f["history"], f["orig_pkts"], f["resp_pkts"]) for f in found] == [
        ("ShADadFf", 7, 7)
    ] * 3
