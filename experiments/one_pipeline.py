"""Gives each log to `detect` and `watch` in several ways, and compares their incidents."""

import argparse
import gzip
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import repeat
from pathlib import Path

from experiments import traffic_data
from experiments.manifest import Row, cases, detect_events, write_rows
from experiments.program import run
from experiments.service import Event, Watch, note

SITES = range(101, 131)
Outcome = dict[tuple[str, str], tuple[str, ...]]
Way = Callable[[Path, list[str]], list[Event]]


def logged_at(flow: Row) -> float:
    """When Zeek would write the flow, by its default timeouts."""
    has_closed = flow["conn_state"] not in ("S1", "S2", "S3", "OTH", "SH", "SHR")
    wait = 60 if flow["proto"] != "tcp" else 5 if has_closed else 300
    return float(flow["ts"] + flow["duration"] + wait)


def write(path: Path, lines: Sequence[str]) -> Path:
    path.write_text("".join(lines))
    return path


def halves(lines: list[str]) -> list[list[str]]:
    return [lines[: len(lines) // 2], lines[len(lines) // 2 :]]


def watched(folder: Path, parts: list[list[str]], threads: int) -> list[Event]:
    """Each part is added to the log, and read by a run of its own."""
    for part in parts:
        with (folder / "conn.log").open("a") as log:
            log.writelines(part)
        with Watch(folder, "--follow", log.name, "--threads", threads) as watch:
            watch.wait_for_inputs(len(part))
            events = watch.stop()
    return events


def two_runs(folder: Path, lines: list[str]) -> list[Event]:
    logs = [write(folder / f"{i}.log", half) for i, half in enumerate(halves(lines))]
    return [event for log in logs for event in detect_events(log, "--state", folder / "state")]


def rotated(folder: Path, lines: list[str]) -> list[Event]:
    """As logrotate leaves it, with the newest lines in the first name, and one file twice."""
    size = len(lines) // 12 + 1
    for age, first in enumerate(reversed(range(0, len(lines), size))):
        write(folder / f"conn.log.{age}", lines[first : first + size])
    (folder / "conn.log.0.gz").write_bytes(gzip.compress((folder / "conn.log.0").read_bytes()))
    return detect_events(folder)


def workers(folder: Path, lines: list[str]) -> list[Event]:
    return detect_events(
        *(write(folder / f"{i}.log", lines[i::2]) for i in range(min(2, len(lines))))
    )


WAYS: dict[str, Way] = {
    "`detect` on one thread": lambda at, lines: detect_events(
        write(at / "a", lines), "--threads", 1
    ),
    "`detect` on the log twice": lambda at, lines: detect_events(*[write(at / "a", lines)] * 2),
    "`detect` on a logrotate folder": rotated,
    "`detect` on two workers' logs": workers,
    "`detect --state` on each half": two_runs,
    "`watch` on one thread": lambda at, lines: watched(at, [lines], 1),
    "`watch` on four threads": lambda at, lines: watched(at, [lines], 4),
    "`watch`, restarted in the middle": lambda at, lines: watched(at, halves(lines), 2),
}


def outcome(events: list[Event]) -> Outcome:
    """For each id and class, the times and counts of its last report."""
    latest = {event["flow_id"]: event for event in events}.values()
    return {
        (note(event, "incident_id"), note(event, "class")): (
            *map(str, event["flow"].values()),
            *(note(event, key) for key in ("flows", "suspects", "targets", "ports")),
        )
        for event in latest
    }


def try_way(way: Way, lines: list[str]) -> Outcome:
    with tempfile.TemporaryDirectory() as folder:
        return outcome(way(Path(folder), lines))


def logs(folder: Path, others: list[Path]) -> Iterator[tuple[str, str, list[str]]]:
    def lines(path: Path) -> list[str]:
        return run("flows", path).splitlines(keepends=True)

    yield from (("Given", str(path), lines(path)) for path in others)
    if others:
        return
    yield from (("Real", case.recording, lines(case.path)) for case in cases())
    for seed in SITES:
        log = folder / f"{seed}.log"
        traffic_data.simulate_site(log, seed)
        write_rows(log, sorted(traffic_data.flows_of(log), key=logged_at))
        yield "Simulated", log.stem, lines(log)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("logs", nargs="*", type=Path, help="in place of the usual ones")
    counts: dict[tuple[str, str], Counter[str]] = {}
    with tempfile.TemporaryDirectory() as work, ThreadPoolExecutor(len(WAYS)) as pool:
        for data, name, lines in logs(Path(work), parser.parse_args().logs):
            expected = outcome(detect_events(write(Path(work) / "whole", lines), "--threads", 4))
            outcomes = pool.map(try_way, WAYS.values(), repeat(lines))
            for title, found in zip(WAYS, outcomes, strict=True):
                figures = {
                    "logs": 1,
                    "incidents": len(expected),
                    "with the same id and class": len(expected.keys() & found.keys()),
                    "also with the same times and counts": len(expected.items() & found.items()),
                    "others": len(found.keys() - expected.keys()),
                }
                counts.setdefault((data, title), Counter()).update(figures)
                if found != expected:
                    print(f"{name}, {title}: {figures}", flush=True)
    for (data, title), sums in counts.items():
        print(f"{data}, {title}: " + ", ".join(f"{key} {count:,}" for key, count in sums.items()))


if __name__ == "__main__":
    main()
