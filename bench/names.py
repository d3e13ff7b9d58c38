"""What names cost `detect`: time on the public captures, and memory under generated floods."""

import lzma
import os
import random
import struct
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from experiments import payloads
from experiments.program import command, data_file

TURNS = 5
FLOOD_FLOWS = 1_000_000
MEMORIES = ("1GB", "256MB")
PCAP_HEADER = struct.pack("<IHHIIII", 0xA1B2C3D4, 2, 4, 0, 0, 65535, 101)
TCP, UDP = 6, 17


def usage(*arguments: object) -> tuple[float, float]:
    """The CPU seconds and the peak megabytes of one run of `detect`."""
    child = subprocess.Popen(
        command("detect", *arguments, "--threads", 1),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    _, status, used = os.wait4(child.pid, 0)
    child.returncode = status
    if status != 0:
        raise SystemExit(f"detect failed on {arguments[0]}")
    return used.ru_utime + used.ru_stime, used.ru_maxrss * 1024 / 1e6


def payload_start(frame: bytes) -> int | None:
    """For TCP and UDP over Ethernet."""
    if frame[12:14] == b"\x08\x00" and len(frame) > 34:
        protocol, start = frame[23], 14 + 4 * (frame[14] & 15)
    elif frame[12:14] == b"\x86\xdd" and len(frame) > 54:
        protocol, start = frame[20], 54
    else:
        return None
    if protocol == TCP and len(frame) > start + 12:
        return start + 4 * (frame[start + 12] >> 4)
    return start + 10 if protocol == UDP else None  # The id of a DNS query stays.


def blanked(capture: bytes) -> bytes | None:
    """The same packets with zeros for their payloads. None unless it is a pcap file of Ethernet."""
    if capture[:4] != PCAP_HEADER[:4] or capture[20] != 1:
        return None
    result, offset = bytearray(capture), 24
    while offset + 16 <= len(capture):
        first = offset + 16
        offset = min(first + struct.unpack_from("<I", capture, offset + 8)[0], len(capture))
        if (start := payload_start(capture[first:offset])) and first + start < offset:
            result[first + start : offset] = bytes(offset - first - start)
    return bytes(result)


def time_captures(folder: Path) -> None:
    times: list[tuple[float, float, str]] = []
    for path in sorted(data_file("recordings").glob("*/capture.pcap.xz")):
        capture = lzma.decompress(path.read_bytes())
        if (blank := blanked(capture)) is None:
            continue
        (folder / "real.pcap").write_bytes(capture)
        (folder / "blank.pcap").write_bytes(blank)
        turns = [[usage(folder / f"{x}.pcap")[0] for x in ("real", "blank")] for _ in range(TURNS)]
        real, without = map(min, zip(*turns, strict=True))
        times.append((real, without, path.parent.name))
    real, without = sum(row[0] for row in times), sum(row[1] for row in times)
    print(f"{len(times)} captures: {real:.2f} s, and {without:.2f} s without payloads.")
    print(f"Names take {1 - without / real:.0%} of the time. In the costliest captures:")
    for real, without, name in sorted(times, key=lambda row: row[1] / row[0])[:5]:
        print(f"  {name}: {1 - without / real:.0%} of {1000 * real:.0f} ms")


def packet(number: int, protocol: int, payload: bytes, is_reply: bool = False) -> bytes:
    """Of the flow with that number, which has a client of its own."""
    order = -1 if is_reply else 1
    ends = (struct.pack(">I", 0x0A000000 + number), bytes([192, 0, 2, 53]))[::order]
    ports = struct.pack(">HH", *(40000, 53 if protocol == UDP else 443)[::order])
    rest = bytes(4) if protocol == UDP else struct.pack(">IIBBHI", 1, 1, 0x50, 0x18, 999, 0)
    size = 20 + len(ports + rest + payload)
    header = struct.pack(">BBHIBBH", 0x45, 0, size, 0, 64, protocol, 0) + b"".join(ends)
    time = divmod(1_700_000_000_000_000 + 50 * number, 10**6)
    return struct.pack("<4I", *time, size, size) + header + ports + rest + payload


def random_name(draw: random.Random) -> str:
    return ".".join(draw.randbytes(30).hex() for _ in range(4))


def lookups(number: int, draw: random.Random) -> Iterator[bytes]:
    name = random_name(draw)
    answers = [(name, ".".join(map(str, draw.randbytes(4)))) for _ in range(4)]
    yield packet(number, UDP, payloads.dns(name))
    yield packet(number, UDP, payloads.dns(name, answers), is_reply=True)


def hellos(number: int, draw: random.Random) -> Iterator[bytes]:
    yield packet(number, TCP, payloads.records(payloads.client_hello(random_name(draw).encode())))


HALF_HELLO = payloads.records(payloads.client_hello(b"a.example", 9000))[:1400]
FLOODS: dict[str, Callable[[int, random.Random], Iterator[bytes]]] = {
    "No names": lambda number, _: iter([packet(number, TCP, bytes(20))]),
    "Lookups of random names": lookups,
    "Hellos with random names": hellos,
    "Half-sent hellos": lambda number, _: iter([packet(number, TCP, HALF_HELLO)]),
}


def measure_floods(folder: Path) -> None:
    print(f"| Flood | {' | '.join(f'`--memory {size}`' for size in MEMORIES)} |\n|---|---|---|")
    for name, make in FLOODS.items():
        draw = random.Random(1)
        with (folder / "flood.pcap").open("wb") as capture:
            capture.write(PCAP_HEADER)
            for number in range(FLOOD_FLOWS):
                capture.writelines(make(number, draw))
        peaks = (usage(folder / "flood.pcap", "--memory", size)[1] for size in MEMORIES)
        print(f"| {name} | {' | '.join(f'{peak:.0f} MB' for peak in peaks)} |")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        measure_floods(Path(folder))
        time_captures(Path(folder))


if __name__ == "__main__":
    main()
