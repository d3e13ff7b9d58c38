"""The public captures and logs of traffic, and ways to label and mix them."""

import csv
import ipaddress
import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from experiments.program import data_file, run

Flow = dict[str, Any]
ENDS = ("id.orig_h", "id.resp_h")
PERMISSIVE = ("Apache", "BSD", "CC-BY-4", "MIT", "Unlicense")

# Whole days of hosts and devices that are not infected. No model is trained on them.
CALIBRATION_LOGS = (
    *(f"CTU-Honeypot-Capture-{number}-1.csv.xz" for number in (4, 5, 7)),
    *(f"CTU-Normal-{number}.conn.log.labeled.xz" for number in (40, 42, 43, 44)),
    "CTU-2023-02-20-ubuntu.conn.log.labeled.xz",
)


@dataclass(frozen=True)
class Recording:
    """A line of the manifest. An attack with many sources has no suspect."""

    path: Path
    attack: str
    suspect: str
    target: str
    network: str
    is_permissive: bool

    def has(self, flow: Flow) -> bool:
        """Whether the flow is part of the attack."""
        if not self.suspect:
            return any(flow[end] == self.target for end in ENDS)
        source, target = (flow[end] for end in ENDS)
        is_target = ipaddress.ip_address(target) in ipaddress.ip_network(self.target)
        return source == self.suspect and is_target

    @property
    def host(self) -> str:
        return self.suspect or self.target


@dataclass(frozen=True)
class Incident:
    attack: str
    suspect: str
    target: str


def recordings() -> list[Recording]:
    with data_file("traffic/manifest.tsv").open() as manifest:
        return [
            Recording(
                path=data_file(f"traffic/{row['file']}"),
                attack="" if row["class"] == "benign" else row["class"],
                suspect=row["suspect"].strip("-"),
                target=row["target"].strip("-"),
                network=row["network"],
                is_permissive=row["licence"].startswith(PERMISSIVE),
            )
            for row in csv.DictReader(manifest, delimiter="\t")
        ]


def labelled_log(name: str) -> Path:
    return data_file(f"traffic/labelled/{name}")


def simulate_site(log: Path, seed: int) -> set[tuple[str, str]]:
    """Writes a site's log. Its attacks are named by class and suspect, or a flood by its target."""
    run("simulate", "traffic", "-o", log, "--seed", seed)
    rows = [line.split("\t") for line in log.read_text().splitlines() if line[0] != "#"]
    return {(row[-1], row[4 if row[-1] == "flood" else 2]) for row in rows if row[-1] != "benign"}


@cache
def flows_of(path: Path) -> list[Flow]:
    return [json.loads(line) for line in run("flows", path).splitlines()]


def write_flows(path: Path, flows: Iterable[Flow]) -> Path:
    path.write_text("".join(json.dumps(flow) + "\n" for flow in flows))
    return path


def detect(path: Path, *options: object) -> list[Incident]:
    events = map(json.loads, run("detect", path, "--format", "eve", *options).splitlines())
    return [
        Incident(event["alert"]["metadata"]["class"][0], event["src_ip"], event["dest_ip"])
        for event in events
    ]


def is_found(recording: Recording, host: str, incidents: Iterable[Incident]) -> bool:
    return any(
        incident.attack == recording.attack
        and (incident.suspect if recording.suspect else incident.target) == host
        for incident in incidents
    )


def busiest_host(recording: Recording) -> tuple[str, list[float]]:
    """The IPv4 host that begins most flows, and their times."""
    flows = [flow for flow in flows_of(recording.path) if "." in flow["id.orig_h"]]
    counts = Counter(flow["id.orig_h"] for flow in flows)
    host = max(counts, key=counts.__getitem__, default="")
    return host, sorted(flow["ts"] for flow in flows if flow["id.orig_h"] == host)


def mix(attack: Recording, background: Recording, path: Path) -> str:
    """Moves the attack onto the background's busiest host, a quarter into its flows."""
    host, times = busiest_host(background)
    flows = [flow for flow in flows_of(attack.path) if attack.has(flow)]
    shift = times[len(times) // 4] - min(flow["ts"] for flow in flows)
    moved = [
        flow | {"ts": flow["ts"] + shift} | {end: host for end in ENDS if flow[end] == attack.host}
        for flow in flows
    ]
    write_flows(path, sorted([*flows_of(background.path), *moved], key=lambda flow: flow["ts"]))
    return host
