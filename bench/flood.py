"""Memory, pace and incidents of `detect` under a simulated flood from spoofed sources."""

import json
import subprocess
import tempfile
from pathlib import Path

from experiments.program import command, run

SOURCES = (1_000_000, 10_000_000)


def measure(capture: Path, sources: int) -> None:
    print(run("simulate", "traffic", "-o", capture, "--spoofed", sources))
    detect = command("detect", capture, "--format", "eve", "--threads", 1)
    result = subprocess.run(
        ["time", "--format=%M %U %S", *detect], capture_output=True, text=True, check=True
    )
    *warnings, usage = result.stderr.splitlines()
    kilobytes, *seconds = map(float, usage.split())
    pace = sources / sum(seconds)
    print(f"{kilobytes * 1024 / 1e6:.0f} MB, and {pace:,.0f} sources a second of CPU time.")
    for event in map(json.loads, result.stdout.splitlines()):
        metadata = event["alert"]["metadata"]
        print(f"{metadata['class'][0]} from {event['src_ip']}: {metadata['reasons'][0]}")
    print(*warnings, sep="\n", end="\n\n")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for sources in SOURCES:
            measure(Path(folder) / "flood.pcap", sources)


if __name__ == "__main__":
    main()
