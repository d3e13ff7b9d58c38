"""Packets a second on one core: `flows` against NFStream, on one simulated capture."""

import os
import struct
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from nfstream import NFStreamer

from experiments.program import run

SITES, TURNS = 12, 3


def count_packets(capture: Path) -> int:
    data, offset, packets = capture.read_bytes(), 24, 0
    while offset < len(data):
        offset += 16 + struct.unpack_from("<I", data, offset + 8)[0]
        packets += 1
    return packets


def nfstream(capture: Path, packets: int) -> None:
    """At its fastest: no dissection, no statistics and no output."""
    flows = NFStreamer(source=str(capture), n_dissections=0, n_meters=1)
    if sum(flow.bidirectional_packets for flow in flows) < 0.99 * packets:
        raise SystemExit("NFStream did not read the whole capture")


def seconds_of(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        capture = Path(folder) / "sites.pcap"
        run("simulate", "traffic", "-o", capture, "--sites", SITES)
        packets = count_packets(capture)
        flows = run("flows", capture).count("\n")
        # NFStream's worker pins itself to the first core.
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
        sides: dict[str, Callable[[], object]] = {
            "NFStream": lambda: nfstream(capture, packets),
            "`flows`": lambda: run("flows", capture, "-o", os.devnull),
            "`detect`": lambda: run("detect", capture, "--threads", 1),
        }
        turns = [{name: seconds_of(work) for name, work in sides.items()} for _ in range(TURNS)]
    best = {name: min(turn[name] for turn in turns) for name in sides}
    print(f"{packets:,} packets in {flows:,} flows.\n")
    print("| Program | Packets/s | Against NFStream |\n|---|---|---|")
    for name, seconds in best.items():
        print(f"| {name} | {packets / seconds:,.0f} | {best['NFStream'] / seconds:.1f} |")


if __name__ == "__main__":
    main()
