"""The speed of `detect` beside that of another build, such as an earlier release."""

import argparse
import lzma
import resource
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path

from experiments.manifest import cases
from experiments.program import PROGRAM, run

TURNS = 3
LARGE_BYTES = 5_000_000


def seconds_of(program: Path, path: Path) -> float | None:
    """The CPU time on one thread, or None if the program cannot read the file."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    arguments = [str(program), "detect", str(path), "--threads", "1"]
    status = subprocess.run(arguments, capture_output=True, check=False).returncode
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return None if status else after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def write_inputs(folder: Path) -> dict[str, list[Path]]:
    """Of a folder of Zeek's logs, only conn.log is taken, so that both do the same work."""
    groups = defaultdict(list)
    for number, source in enumerate(sorted({case.path for case in cases()})):
        file = next(source.glob("conn.*")) if source.is_dir() else source
        data = lzma.decompress(file.read_bytes()) if file.suffix == ".xz" else file.read_bytes()
        path = folder / f"{number}-{file.name.removesuffix('.xz')}"
        path.write_bytes(data)
        size = "over" if len(data) > LARGE_BYTES else "up to"
        groups[f"Real {'captures' if '.pcap' in file.name else 'logs'} {size} 5 MB"].append(path)
    for kind, name in (("capture", "sites.pcap"), ("log", "sites.log")):
        run("simulate", "traffic", "-o", folder / name, "--sites", 12 if kind == "capture" else 40)
        groups[f"A simulated {kind}"].append(folder / name)
    return groups


def best_times(other: Path, path: Path) -> list[float]:
    """Ours and the other's. It is empty unless both read the file."""
    turns = [[seconds_of(program, path) for program in (PROGRAM, other)] for _ in range(TURNS)]
    if None in turns[0]:
        return []
    return [min(filter(None, column)) for column in zip(*turns, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path, help="the other program")
    other = parser.parse_args().other
    print("| Input | Files | Seconds | The other's | Our speed, as a share of its |")
    print("|---" * 5 + "|")
    with tempfile.TemporaryDirectory() as folder:
        for name, paths in sorted(write_inputs(Path(folder)).items()):
            times = [pair for path in paths if (pair := best_times(other, path))]
            ours, theirs = map(sum, zip(*times, strict=True))
            print(f"| {name} | {len(times)} | {ours:.2f} | {theirs:.2f} | {theirs / ours:.0%} |")


if __name__ == "__main__":
    main()
