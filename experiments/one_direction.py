"""False incidents and found attacks in captures that are cut down to one direction."""

import lzma
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from experiments.manifest import Case, cases, detect, detect_events
from experiments.program import run
from experiments.service import named
from experiments.traffic_data import flows_of, simulate_site

HALVES = {"Both": "", "Inbound": "dst", "Outbound": "src"}
FEWEST_FLOWS = 30
SITES = range(1, 7)
LOUD = ("scan", "flood")


def half(capture: Path, end: str, network: str, folder: Path) -> Path:
    """The packets that have that end in the network. Without an end, all."""
    if not end:
        return capture
    packets = (lzma.decompress if capture.suffix == ".xz" else bytes)(capture.read_bytes())
    tcpdump = ["tcpdump", "-n", "-r", "-", "-w", "-", f"{end} net {network}"]
    result = subprocess.run(tcpdump, input=packets, capture_output=True, check=True)
    (folder / "half.pcap").write_bytes(result.stdout)
    return folder / "half.pcap"


def count_clean(case: Case, rows: dict[str, Counter[str]], folder: Path) -> None:
    """The directions are those of the host that begins most flows."""
    flows = flows_of(case.path)
    if len(flows) < FEWEST_FLOWS:
        return
    ((host, _),) = Counter(flow["id.orig_h"] for flow in flows).most_common(1)
    for title, end in HALVES.items():
        rows[title].update(clean=1, false=bool(detect(half(case.path, end, host, folder))))


def count_real_attack(case: Case, rows: dict[str, Counter[str]], folder: Path) -> None:
    """The inbound half has the attack's packets, and the outbound half the answers to them."""
    host = (case.suspects or case.targets)[0]
    swapped = {"dst": "src", "src": "dst"} if case.suspects else {}
    for title, end in HALVES.items():
        capture = half(case.path, swapped.get(end, end), host, folder)
        rows[title].update(real=1, real_found=any(map(case.is_found_by, detect(capture))))


def count_site(seed: int, rows: dict[str, Counter[str]], folder: Path) -> None:
    attacks = simulate_site(folder / "site.log", seed)
    loud = {attack for attack in attacks if attack[0] in LOUD}
    run("simulate", "traffic", "-o", folder / "site.pcap", "--seed", seed)
    for title, end in HALVES.items():
        found = set(named(detect_events(half(folder / "site.pcap", end, "10.0.0.0/8", folder))))
        rows[title].update(loud=len(loud), found=len(found & loud), other=len(found - attacks))


def main() -> None:
    rows: dict[str, Counter[str]] = {title: Counter() for title in HALVES}
    with tempfile.TemporaryDirectory() as name:
        for case in cases():
            if case.path.name.startswith("capture") and case.attack == "benign":
                count_clean(case, rows, Path(name))
            elif case.path.name.startswith("capture") and case.attack in LOUD:
                count_real_attack(case, rows, Path(name))
        for seed in SITES:
            count_site(seed, rows, Path(name))
    print(
        "| Directions | Clean captures with an incident | Real scans and floods "
        "| Simulated scans and floods | Other incidents at those sites |\n" + "|---" * 5 + "|"
    )
    for title, row in rows.items():
        print(
            f"| {title} | {row['false']} of {row['clean']} | {row['real_found']} of {row['real']} "
            f"| {row['found']} of {row['loud']} | {row['other']} |"
        )


if __name__ == "__main__":
    main()
