"""Builds frames and capture files. Nothing here is ever sent."""

import ipaddress
import struct

CLIENT, SERVER = "192.0.2.1", "198.51.100.2"
FLAGS = {"F": 1, "S": 2, "R": 4, "P": 8, "A": 16}


def ip(protocol, payload, source=CLIENT, destination=SERVER, fragment=0):
    ends = ipaddress.ip_address(source).packed + ipaddress.ip_address(destination).packed
    if len(ends) == 32:
        return struct.pack(">IHBB", 6 << 28, len(payload), protocol, 64) + ends + payload
    header = struct.pack(">BBHHHBBH", 0x45, 0, 20 + len(payload), 7, fragment, 64, protocol, 0)
    return header + ends + payload


def udp(source_port, destination_port, payload=b""):
    return struct.pack(">HHHH", source_port, destination_port, 8 + len(payload), 0) + payload


def tcp(source_port, destination_port, flags, sequence=0, acknowledged=0, size=0):
    bits = sum(FLAGS[letter] for letter in flags)
    numbers = (sequence % 2**32, acknowledged % 2**32)
    header = struct.pack(">HHIIBBHI", source_port, destination_port, *numbers, 0x50, bits, 999, 0)
    return header + bytes(size)


def ethernet(payload, kind=0x0800):
    return bytes(12) + struct.pack(">H", kind) + payload


def conversation(script, first=1000, ports=(40000, 80)):
    """Packets for words such as >S <SA >PA:100, where > goes to the server and :100 is data."""
    following = {">": first, "<": 5000}
    for word in script.split():
        way, (flags, _, size) = word[0], word[1:].partition(":")
        back = "<" if way == ">" else ">"
        order = 1 if way == ">" else -1
        segment = tcp(*ports[::order], flags, following[way], following[back], int(size or 0))
        following[way] += int(size or 0) + ("S" in flags or "F" in flags)
        yield ip(6, segment, *(CLIENT, SERVER)[::order])


def pcap(frames, link_type=101, snap=65535):
    """A frame may come as (seconds, bytes). Otherwise they are a millisecond apart."""
    parts = [struct.pack("<IHHIIII", 0xA1B2C3D4, 2, 4, 0, 0, snap, link_type)]
    for number, item in enumerate(frames):
        seconds, frame = item if isinstance(item, tuple) else (number / 1000, item)
        time = divmod(round((1_700_000_000 + seconds) * 1e6), 10**6)
        parts.append(struct.pack("<IIII", *time, min(snap, len(frame)), len(frame)) + frame[:snap])
    return b"".join(parts)
