"""The attacks that show in a capture and in its NetFlow, at several rates of sampling."""

import json
import tempfile
from collections import Counter
from pathlib import Path

from experiments.program import run
from experiments.service import Watch, named
from experiments.traffic_data import simulate_site

SITES = range(201, 221)
RATES = (1, 10, 100, 1000)
CLASSES = ("scan", "flood", "bruteforce", "c2", "tunnel")


def main() -> None:
    rows: dict[str, Counter[str]] = {}

    def count(title: str, found: set[tuple[str, str]], attacks: set[tuple[str, str]]) -> None:
        row = rows.setdefault(title, Counter())
        row.update(kind for kind, _ in found & attacks)
        row["other"] += len(found - attacks)

    with tempfile.TemporaryDirectory() as name:
        capture = Path(name) / "site.pcap"
        for seed in SITES:
            attacks = simulate_site(Path(name) / "site.log", seed)
            count("Attacks", attacks, attacks)
            run("simulate", "traffic", "-o", capture, "--seed", seed)
            lines = run("detect", capture, "--format", "eve").splitlines()
            count("The capture", set(named([json.loads(line) for line in lines])), attacks)
            for rate in RATES:
                with Watch(Path(name) / f"{seed}-{rate}", "--netflow", 0) as watch:
                    watch.export(capture, "-v", "9", *(("-s", str(rate)) if rate > 1 else ()))
                    count(f"NetFlow, 1 in {rate:,}", set(named(watch.stop())), attacks)
    print(f"| Input | {' | '.join(CLASSES)} | Other incidents |\n" + "|---" * 7 + "|")
    for title, row in rows.items():
        print(f"| {title} | " + " | ".join(str(row[key]) for key in (*CLASSES, "other")) + " |")


if __name__ == "__main__":
    main()
