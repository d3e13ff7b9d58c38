"""The public recordings with their verdicts, what counts as finding one, and the folds."""

import csv
import ipaddress
import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from experiments.program import data_file, run

Row = dict[str, Any]

CLASSES = ("c2", "tunnel", "bruteforce", "scan", "flood")
FOLDS = 4
PERMISSIVE = ("Apache", "BSD", "CC-BY-4", "MIT", "Unlicense")
SINGLE_FILES = ("capture.pcap", "flows.csv", "flows.binetflow", "eve.json")
IOT_NETWORKS = ("lsif", "iot-23", "iot-sentinel", "neu-moniotr", "ucl-iot", "dad")


@dataclass(frozen=True)
class Incident:
    attack: str
    suspect: str
    targets: tuple[str, ...]  # Addresses and names.


@dataclass(frozen=True)
class Case:
    """A line of the manifest. An attack with many sources has no suspect."""

    recording: str
    path: Path  # A file, or a folder of Zeek logs.
    attack: str  # Or benign, or benign-exposed.
    suspects: tuple[str, ...]
    targets: tuple[str, ...]  # Addresses, networks and names.
    home: tuple[str, ...]
    network: str
    host_days: float
    is_permissive: bool

    @property
    def options(self) -> list[str]:
        return [f"--home={network}" for network in self.home]

    def lists(self, target: str) -> bool:
        return any(holds(listed, target) for listed in self.targets)

    def has(self, row: Row) -> bool:
        """Whether a row of `flows` is part of the attack."""
        source, target = row["id.orig_h"], row["id.resp_h"]
        if not self.suspects:
            return self.lists(source) or self.lists(target)
        names = (target, row.get("server_name", ""))
        return source in self.suspects and (not self.targets or any(map(self.lists, names)))

    def is_found_by(self, incident: Incident) -> bool:
        """A tunnel and a beacon count as one class, and a beacon must name a listed target."""
        alike = {"c2", "tunnel"}
        if incident.attack not in (alike if self.attack in alike else {self.attack}):
            return False
        names_target = any(map(self.lists, incident.targets))
        if not self.suspects:
            return names_target
        return incident.suspect in self.suspects and (names_target or self.attack != "c2")


@cache
def holds(listed: str, target: str) -> bool:
    try:
        return ipaddress.ip_address(target) in ipaddress.ip_network(listed)
    except ValueError:
        return listed == target


def items(cell: str) -> tuple[str, ...]:
    return tuple(item for item in cell.split(",") if item not in ("", "-"))


def case_of(row: dict[str, str]) -> Case:
    folder = data_file(f"recordings/{row['recording']}")
    single = [path for name in SINGLE_FILES for path in folder.glob(f"{name}*")]
    network = row["recording"] if row["network"] == "ndpi-apps" else row["network"]
    return Case(
        recording=row["recording"],
        path=single[0] if single else folder,
        attack=row["class"],
        suspects=items(row["suspect"]),
        targets=items(row["target"]),
        home=items(row["home"]),
        network="mta" if network.startswith("mta-") else network,
        host_days=float(row["host_hours"]) / 24,
        is_permissive=row["licence"].startswith(PERMISSIVE),
    )


@cache
def cases() -> list[Case]:
    with data_file("recordings/manifest.tsv").open() as manifest:
        return [case_of(row) for row in csv.DictReader(manifest, delimiter="\t")]


def folds() -> list[list[Case]]:
    """Whole networks, the largest first, each in the fold that has least of its main class."""
    networks = defaultdict(list)
    for case in cases():
        networks[case.network].append(case)
    result: list[list[Case]] = [[] for _ in range(FOLDS)]
    for group in sorted(networks.values(), key=len, reverse=True):
        ((main, _),) = Counter(case.attack for case in group).most_common(1)
        counts = [sum(case.attack == main for case in fold) for fold in result]
        result[counts.index(min(counts))].extend(group)
    return result


def rows_of(*arguments: object) -> list[Row]:
    """The JSON lines that a command prints."""
    return [json.loads(line) for line in run(*arguments).splitlines()]


def write_rows(path: Path, rows: Iterable[Row]) -> Path:
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def detect_events(*arguments: object) -> list[Row]:
    return rows_of("detect", *arguments, "--format", "eve")


def detect(*arguments: object) -> list[Incident]:
    incidents = []
    for event in detect_events(*arguments):
        notes = event["alert"]["metadata"]
        targets = (*notes["target_addresses"], *notes.get("target_names", ()))
        incidents.append(Incident(notes["class"][0], event["src_ip"], targets))
    return incidents
