"""Compares `watch`, which scores flows as they come, with `detect`, which sorts them first."""

import json
import tempfile
from collections import Counter
from pathlib import Path

from experiments import traffic_data
from experiments.program import run
from experiments.service import Watch, named
from experiments.traffic_data import Flow

SITES = range(101, 131)


def logged_at(flow: Flow) -> float:
    """When Zeek would write the flow, by its default timeouts."""
    has_closed = flow["conn_state"] not in ("S1", "S2", "S3", "OTH", "SH", "SHR")
    wait = 60 if flow["proto"] != "tcp" else 5 if has_closed else 300
    return float(flow["ts"] + flow["duration"] + wait)


def both(flows: list[Flow]) -> tuple[set[tuple[str, str]], set[tuple[str, str]]]:
    with tempfile.TemporaryDirectory() as name:
        log = traffic_data.write_flows(Path(name) / "conn.log", flows)
        lines = run("detect", log, "--format", "eve").splitlines()
        with Watch(Path(name), "--follow", log) as watch:
            watch.wait_for_inputs(len(flows))
            return set(named([json.loads(line) for line in lines])), set(named(watch.stop()))


def main() -> None:
    counts: dict[str, Counter[str]] = {}

    def compare(data: str, flows: list[Flow], attacks: set[tuple[str, str]]) -> None:
        detected, watched = both(flows)
        counts.setdefault(data, Counter()).update(
            {
                "flows": len(flows),
                "attacks": len(attacks),
                "found by detect": len(detected & attacks),
                "by watch": len(watched & attacks),
                "other incidents of detect": len(detected - attacks),
                "of watch": len(watched - attacks),
            }
        )

    for recording in traffic_data.recordings():
        flows = sorted(traffic_data.flows_of(recording.path), key=logged_at)
        host = recording.target if recording.attack == "flood" else recording.suspect
        compare("Real", flows, {(recording.attack, host)} if recording.attack else set())
    with tempfile.TemporaryDirectory() as name:
        for seed in SITES:
            log = Path(name) / f"{seed}.log"
            attacks = traffic_data.simulate_site(log, seed)
            flows = traffic_data.flows_of(log)
            compare("Simulated", sorted(flows, key=logged_at), attacks)
            compare("Simulated, in order of their starts", flows, attacks)
    for data, found in counts.items():
        print(f"{data}: " + ", ".join(f"{key} {count:,}" for key, count in found.items()))


if __name__ == "__main__":
    main()
