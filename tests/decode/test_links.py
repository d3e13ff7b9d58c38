"""Wi-Fi, the headers of capturing systems, mirrors, and captures that cannot be used."""

import random
import struct

import pytest

from experiments.payloads import dns
from tests.decode.frames import ethernet, ip, pcap, udp
from tests.decode.test_meter import QUERY, WRAPPED, over_udp
from tests.decode.test_segments import V6, vlan, with_id

SNAP = bytes.fromhex("aaaa030000000800")
ARP = ethernet(bytes.fromhex("0001080006040001") + bytes(38), 0x0806)
STP = ethernet(bytes.fromhex("424203") + bytes(43), 38)
BEACON = b"\x80\0" + bytes(60)
ASKED = ip(17, udp(40000, 53, dns("a.example")))
NOISE = random.Random(1).randbytes(80)


def radiotap(frame, flags=0):
    """It has a second word of bits, so the clock needs padding."""
    return struct.pack("<HHII4xQB", 0, 25, 0x80000003, 0, 2**64 - 1, flags) + frame


def wifi(body, control="0801", rest=b""):
    return bytes.fromhex(control) + bytes(22) + rest + body


def subframe(packet):
    whole = bytes(12) + struct.pack(">H", 8 + len(packet)) + SNAP + packet
    return whole + bytes(-len(whole) % 4)


def nflog(packet, order="<", family=2):
    header = struct.pack(order + "HH", 8, 1) + b"\x08\0\1\0"
    prefix = struct.pack(order + "HH", 6, 10) + b"x\0\0\0"
    payload = struct.pack(order + "HH", 4 + len(packet), 9) + packet
    return bytes([family, 0, 0, 0]) + header + prefix + payload


def pktap(frame, link_type):
    return struct.pack("<III96x", 108, 1, link_type) + frame


def tzsp(frame, kind=1):
    return over_udp(37008, bytes([1, 0, 0, kind]) + b"\0\x29\2\1\1\1" + frame)


LINKS = {
    "802.11": (105, lambda p: wifi(SNAP + p)),
    "bridge with ht": (105, lambda p: wifi(SNAP + p, "8883", bytes(12))),
    "decrypted": (105, lambda p: wifi(SNAP + p, "0841")),
    "decrypted after ccmp": (105, lambda p: wifi(bytes(8) + SNAP + p + bytes(8), "0841")),
    "radiotap": (127, lambda p: radiotap(wifi(SNAP + p, "8801", bytes(2)) + b"sum!", 0x10)),
    "padded": (127, lambda p: radiotap(wifi(SNAP + p, "8801", bytes(4)), 0x20)),
    "a-msdu": (105, lambda p: wifi(subframe(p) + b"sum!", "8801", b"\x80\0")),
    "ppi": (192, lambda p: struct.pack("<HHI4x", 0, 12, 105) + wifi(SNAP + p)),
    "nflog": (239, nflog),
    "big-endian nflog": (239, lambda p: nflog(p, ">")),
    "nflog of a bridge": (239, lambda p: nflog(p, family=7)),
    "pktap": (258, lambda p: pktap(ethernet(p), 1)),
    "apple's pktap": (149, lambda p: pktap(p, 12)),
    "ttag": (1, lambda p: ethernet(bytes(6) + b"\x08\0" + p, 0x8988)),
    "tzsp": (101, lambda p: tzsp(ethernet(p))),
    "tzsp of wi-fi": (101, lambda p: tzsp(wifi(SNAP + p), 18)),
    "hp erm": (101, lambda p: over_udp(7932, bytes(12) + ethernet(p))),
    "hp erm on another port": (101, lambda p: over_udp(9300, bytes(12) + vlan(p, 5))),
}


@pytest.mark.parametrize("name", LINKS)
def test_each_link_and_mirror_gives_the_inner_flow_and_its_name(cli, name):
    link_type, wrap = LINKS[name]
    found, plain = (
        cli("flows", "-", "--events", stdin=capture)
        for capture in (pcap([wrap(ASKED)], link_type), pcap([ASKED]))
    )
    assert (found.stdout, found.stderr) == (plain.stdout, "")
    assert '"query":"a.example"' in found.stdout


def test_each_subframe_is_a_packet(flows):
    packets = [ip(17, udp(40000, 53, bytes(size))) for size in (1, 2, 3)]
    frame = wifi(b"".join(map(subframe, packets)), "8801", b"\x80\0")
    assert flows(pcap([frame], 105)) == flows(pcap([(0, packet) for packet in packets]))


def test_a_mirror_is_no_flow_but_other_datagrams_to_its_port_are(flows):
    mirrored = [tzsp(ethernet(QUERY)), tzsp(ARP), over_udp(7932, bytes(12) + ARP)]
    assert [flow["id.resp_p"] for flow in flows(pcap(mirrored))] == [53]
    others = [over_udp(port, data) for port in (7932, 37008) for data in (bytes(80), NOISE)]
    assert [flow["orig_pkts"] for flow in flows(pcap(others))] == [2, 2]


def test_a_sender_cannot_hide_behind_the_form_of_a_mirror(flows):
    without_ip = [over_udp(9000, bytes(12) + ARP)] * 5
    assert [flow["orig_pkts"] for flow in flows(pcap(without_ip))] == [5]
    ports = [flow["id.resp_p"] for flow in flows(pcap([*without_ip, tzsp(ethernet(QUERY))]))]
    assert sorted(ports) == [53, 9000, 37008]


def test_frames_that_are_not_meant_to_be_ip_are_no_fault(flows):
    plain = flows(pcap([QUERY]))
    vendors = ethernet(NOISE, 0xFFFA)
    assert flows(pcap([ethernet(QUERY), *[ARP, STP, vendors] * 50], 1)) == plain
    assert flows(pcap([ARP, STP] * 50, 1), "none of its packets is IP") == []
    good = wifi(SNAP + QUERY)
    air = [radiotap(BEACON), radiotap(wifi(b"", "4841")), radiotap(good, 0x40)]
    assert flows(pcap([radiotap(good), *air * 50], 127)) == plain


@pytest.mark.parametrize(
    ("frame", "link_type", "snap", "cause"),
    [
        (QUERY, 1, 999, "its link type, Ethernet, is wrong"),
        (ip(17, udp(1, 2, bytes(9)), *V6), 1, 999, "its link type, Ethernet, is wrong"),
        (wifi(SNAP + QUERY), 1, 999, "its link type, Ethernet, is wrong"),
        (ethernet(QUERY), 101, 999, "its link type, Raw IP, is wrong"),
        (ethernet(bytes(12) + QUERY, 0xD28B), 1, 999, "a tag that NeuroPulse does not know"),
        (ethernet(NOISE, 0x1234), 1, 999, "none of its 9 packets is IP"),
        (radiotap(wifi(NOISE, "0841")), 127, 999, "encrypted by Wi-Fi or MACsec (9)"),
        (ethernet(NOISE, 0x88E5), 1, 999, "encrypted by Wi-Fi or MACsec (9)"),
        (ethernet(QUERY), 1, 34, "a longer snap length"),
        (WRAPPED["vxlan"][1], 101, 68, "a longer snap length"),
        (QUERY, 189, 999, "its link type, USB with Linux header, is not one that"),
    ],
    ids=range(11),
)
def test_a_capture_that_cannot_be_used_is_an_error(cli, frame, link_type, snap, cause):
    result = cli("flows", "-", stdin=pcap([frame] * 9, link_type, snap), status=1)
    assert cause in result.stderr


def test_the_majority_decides(cli, flows):
    clear = [wifi(SNAP + with_id(QUERY, n)) for n in range(10)]
    encrypted = [wifi(NOISE, "0841")]
    assert len(flows(pcap(clear + encrypted * 10, 105), "were skipped: it is encrypted")) == 1
    result = cli("detect", "-", stdin=pcap(clear + encrypted * 11 + [BEACON] * 99, 105), status=1)
    assert "11 of its 120 packets cannot be used" in result.stderr
    firsts = [with_id(ip(17, udp(1, 2), fragment=0x2000), n) for n in range(9)]
    assert "9 datagrams lack a fragment" in cli("detect", "-", stdin=pcap(firsts), status=1).stderr
