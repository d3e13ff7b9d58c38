"""What is left of a capture's incidents in its NetFlow, at several rates of sampling."""

import json
import tempfile
from collections import Counter
from pathlib import Path

from experiments.program import run
from experiments.service import Watch, named

SITES = range(201, 221)
RATES = (1, 10, 100, 1000)
CLASSES = ("scan", "flood", "bruteforce", "c2", "tunnel")


def main() -> None:
    rows: dict[str, Counter[str]] = {}
    with tempfile.TemporaryDirectory() as name:
        capture = Path(name) / "site.pcap"
        for seed in SITES:
            run("simulate", "traffic", "-o", capture, "--seed", seed)
            lines = run("detect", capture, "--format", "eve").splitlines()
            detected = set(named([json.loads(line) for line in lines]))
            hosts = {host for _, host in detected}
            rows.setdefault("The capture", Counter()).update(kind for kind, _ in detected)
            for rate in RATES:
                with Watch(Path(name) / f"{seed}-{rate}", "--netflow", 0) as watch:
                    watch.export(capture, "-v", "9", *(("-s", str(rate)) if rate > 1 else ()))
                    found = set(named(watch.stop()))
                row = rows.setdefault(f"NetFlow, 1 in {rate:,}", Counter())
                row.update(kind for kind, _ in found & detected)
                row.update("other" for _, host in found if host not in hosts)
    print(f"| Input | {' | '.join(CLASSES)} | At other hosts |\n" + "|---" * 7 + "|")
    for title, row in rows.items():
        print(f"| {title} | " + " | ".join(str(row[key]) for key in (*CLASSES, "other")) + " |")


if __name__ == "__main__":
    main()
