"""Every form of pcap and pcapng gives the flows of the plain file."""

import random
import struct

import pytest

from tests.decode.frames import conversation, ethernet, pcap

PACKETS = list(conversation(">S <SA >A >PA:701 <PA:1400 >FA <FA"))
START = 1_700_000_000
TIMED = [(n / 64, packet) for n, packet in enumerate(PACKETS)]  # Exact at any resolution.


def classic(order, magic, ticks, more=b"", link_type=101):
    parts = [struct.pack(order + "IHHIIII", magic, 2, 4, 0, 0, 65535, link_type)]
    for time, packet in TIMED:
        numbers = (START, int(time * ticks), len(packet), len(packet))
        parts.append(struct.pack(order + "IIII", *numbers) + more + packet)
    return b"".join(parts)


def block(kind, body, order="<"):
    body += bytes(-len(body) % 4)
    size = struct.pack(order + "I", 12 + len(body))
    return struct.pack(order + "I", kind) + size + body + size


def section(order="<"):
    return block(0x0A0D0D0A, struct.pack(order + "IHHq", 0x1A2B3C4D, 1, 0, -1), order)


def interface(link_type=101, snap=0, resolution=6, offset=0, order="<"):
    options = struct.pack(order + "HH4sHHB3xHHqI", 2, 3, b"en0", 9, 1, resolution, 14, 8, offset, 0)
    return block(1, struct.pack(order + "HHI", link_type, 0, snap) + options, order)


def packets(timed, number=0, ticks=10**6, offset=0, order="<", snap=9999, kind=6):
    blocks = []
    for time, frame in timed:
        clock = divmod((START - offset) * ticks + int(time * ticks), 2**32)
        first = (
            struct.pack(order + "I", number) if kind == 6 else struct.pack(order + "HH", number, 9)
        )
        rest = struct.pack(order + "IIII", *clock, len(frame[:snap]), len(frame))
        blocks.append(block(kind, first + rest + frame[:snap], order))
    return b"".join(blocks)


WHOLE = section() + interface() + packets(TIMED)
FORMS = {
    "big-endian": classic(">", 0xA1B2C3D4, 10**6),
    "nanoseconds": classic("<", 0xA1B23C4D, 10**9),
    "modified": classic(">", 0xA1B2CD34, 10**6, bytes(8)),
    "checksum bits": classic("<", 0xA1B2C3D4, 10**6, link_type=0x24000000 | 101),
    "joined": pcap(TIMED[:3]) + pcap([(t, ethernet(p)) for t, p in TIMED[3:]], 1),
    "pcapng": WHOLE,
    "binary clock": section() + interface(resolution=0x8A) + packets(TIMED, ticks=1024),
    "offset": section()
    + interface(resolution=12, offset=START)
    + packets(TIMED, ticks=10**12, offset=START),
    "obsolete blocks": section() + interface(1) + interface() + packets(TIMED, 1, kind=2),
    "links and snap lengths": section()
    + interface(snap=40)
    + packets(TIMED[:4], snap=40)
    + block(0x40000BAD, b"custom")
    + interface(189)
    + interface(1, resolution=9)
    + packets([(t, ethernet(p)) for t, p in TIMED[4:]], 2, 10**9),
    "sections": section()
    + interface(1)
    + packets([(t, ethernet(p)) for t, p in TIMED[:2]])
    + section(">")
    + interface(order=">", offset=-5)
    + packets(TIMED[2:], order=">", offset=-5),
}
SIMPLE = section() + interface(snap=41)
SIMPLE += b"".join(block(3, struct.pack("<I", len(p)) + p[:41]) for p in PACKETS)


@pytest.mark.parametrize("name", FORMS)
def test_each_form_gives_the_same_flow(flows, name):
    assert flows(FORMS[name]) == flows(pcap(TIMED))


def test_simple_blocks_have_no_time(flows):
    (plain,) = flows(pcap(TIMED))
    assert flows(SIMPLE, "have no time") == [plain | {"ts": 0, "duration": 0}]


def test_an_interface_of_another_kind_is_skipped_unless_it_has_most_packets(cli, flows):
    with_usb = WHOLE + interface(189)
    assert flows(with_usb + packets(TIMED[:2], 1), "link type is not read (2)") == flows(WHOLE)
    result = cli("flows", "-", stdin=with_usb + packets(TIMED * 2, 1), status=1)
    assert "its link type, USB with Linux header, is not one" in result.stderr


def test_frames_of_any_size_cross_the_readers_buffer(flows):
    generator = random.Random(1)
    sizes = [generator.choice([1, 1400, 65_000]) for _ in range(40)]
    timed = list(enumerate(conversation(" ".join(f">PA:{size}" for size in sizes))))
    for capture in (pcap(timed), section() + interface() + packets(timed, snap=65535)):
        assert [flow["orig_ip_bytes"] for flow in flows(capture)] == [40 * 40 + sum(sizes)]


@pytest.mark.parametrize("missing", [1, 4, 40, 65])
def test_a_file_that_is_cut_off_gives_the_packets_before(flows, missing):
    assert flows(WHOLE[:-missing], "cut off in packet 7") == flows(pcap(TIMED[:6]))


@pytest.mark.parametrize(
    ("capture", "cause"),
    [
        (WHOLE[:20], "it ends within its header"),
        (pcap([])[:20], "it ends within its header"),
        (WHOLE[:-1] + b"\1", "packet 7: a block's two lengths differ"),
        (WHOLE + struct.pack("<III", 6, 13, 0), "packet 8: a block's length, 13,"),
        (WHOLE + struct.pack("<III", 6, 2**31, 0), "a block is limited to 16 MiB"),
        (WHOLE + block(6, struct.pack("<5I", 0, 0, 0, 99, 99)), "it is longer than its block"),
        (WHOLE + section() + packets(TIMED), "does not describe its interface, number 0"),
        (section() + interface(resolution=20), "clock is impossibly fine"),
    ],
    ids=range(8),
)
def test_damage_is_named(cli, capture, cause):
    assert cause in cli("flows", "-", stdin=capture, status=1).stderr
