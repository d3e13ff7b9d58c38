"""The built-in model's incidents in the public recordings, some of which it was trained on."""

import csv
import ipaddress
import json
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from experiments.program import data_file, run
from experiments.service import Event, note

LOGS_OF_FLOWS = ("capture.pcap", "conn.log", "flows.csv", "flows.binetflow", "eve.json")
CLASSES = ("c2", "tunnel", "bruteforce", "scan", "flood")


@dataclass(frozen=True)
class Case:
    """A line of the manifest."""

    path: Path
    attack: str
    suspects: list[str]
    targets: list[str]

    def is_found_by(self, event: Event) -> bool:
        """A tunnel and a beacon count as one class, and a beacon must name a listed target."""
        alike = {"c2", "tunnel"}
        if note(event, "class") not in (alike if self.attack in alike else {self.attack}):
            return False
        hosts = event["alert"]["metadata"]["target_addresses"]
        names_target = any(holds(target, host) for target in self.targets for host in hosts)
        if not self.suspects:
            return names_target
        return event["src_ip"] in self.suspects and (names_target or self.attack != "c2")


def holds(network: str, host: str) -> bool:
    try:
        return ipaddress.ip_address(host) in ipaddress.ip_network(network)
    except ValueError:  # The manifest also lists names.
        return False


def listed(cell: str) -> list[str]:
    return [] if cell == "-" else cell.split(",")


def cases() -> list[Case]:
    with data_file("recordings/manifest.tsv").open() as manifest:
        rows = list(csv.DictReader(manifest, delimiter="\t"))
    found = []
    for row in rows:
        name = next(name for name in LOGS_OF_FLOWS if name in listed(row["files"]))
        (path,) = data_file(f"recordings/{row['recording']}").glob(f"{name}*")
        found.append(Case(path, row["class"], listed(row["suspect"]), listed(row["target"])))
    return found


def detect(*arguments: object) -> list[Event]:
    return [json.loads(line) for line in run("detect", *arguments, "--format", "eve").splitlines()]


def main() -> None:
    total: Counter[str] = Counter()
    found: Counter[str] = Counter()
    for case in cases():
        events = detect(case.path)
        total[case.attack] += 1
        is_clean = case.attack.startswith("benign")
        found[case.attack] += len(events) if is_clean else any(map(case.is_found_by, events))
    for name in CLASSES:
        print(f"{name}: {found[name]} of {total[name]}")
    print(f"False incidents in {total['benign']} clean recordings: {found['benign']}")


if __name__ == "__main__":
    main()
