"""Teaches false incidents away, and counts the attacks that each lesson loses."""

import argparse
import itertools
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

from experiments.manifest import CLASSES, Incident, cases, detect
from experiments.program import MissingDataError, run
from experiments.traffic_data import labelled_log

LESSONS, ATTACKED_SITES = 8, 25
REAL_LOG = "CTU-Malware-Capture-42-1.csv.xz"


def noisy_logs(folder: Path, first_seed: int) -> Iterator[Path]:
    """Simulated harmless traffic that gives an incident."""
    for seed in itertools.count(first_seed):
        path = folder / f"simulated-{seed}.log"
        run("simulate", "traffic", "-o", path, "--no-attacks", "--sites", 2, "--seed", seed)
        if detect(path):
            yield path


def key(incident: Incident) -> tuple[str, str]:
    return incident.attack, incident.targets[0] if incident.attack == "flood" else incident.suspect


class Exam:
    def __init__(self, folder: Path, seed: int) -> None:
        self.log = folder / "attacked.log"
        listed = run(
            "simulate", "traffic", "-o", self.log, "--sites", ATTACKED_SITES, "--seed", seed
        )
        rows = (re.split(r"\s\s+", line) for line in listed.splitlines()[1:])
        self.attacks = {key(Incident(r[0], r[2].split()[0], (r[3].split()[0],))) for r in rows}

    def take(self, *options: object) -> tuple[set[object], set[tuple[str, str]], int]:
        """The real and the simulated attacks that are found, and the false incidents."""
        real: set[object] = {
            case
            for case in cases()
            if case.attack in CLASSES
            and any(map(case.is_found_by, detect(case.path, *case.options, *options)))
        }
        found = set(map(key, detect(self.log, *options)))
        return real, found & self.attacks, len(found - self.attacks)


def measure(folder: Path, seed: int, lessons: int) -> None:
    exam, model = Exam(folder, seed), folder / "taught.model"
    real, simulated, false = exam.take()
    print(f"Before: {len(real)} real and {len(simulated)} simulated attacks, {false} false.\n")
    print("| Lesson | Its incidents | Left | Real attacks lost | Simulated ones lost | False |")
    print("|---|---|---|---|---|---|")
    for log in [labelled_log(REAL_LOG), *itertools.islice(noisy_logs(folder, seed + 1), lessons)]:
        model.unlink(missing_ok=True)
        run("learn", log, "--as", "benign", "-o", model)
        real_now, simulated_now, false = exam.take("-m", model)
        cells = [
            log.name.split(".")[0],
            ", ".join(sorted({incident.attack for incident in detect(log)})),
            len(detect(log, "-m", model)),
            len(real - real_now),
            ", ".join(sorted(attack for attack, _ in simulated - simulated_now)) or "none",
            false,
        ]
        print(f"| {' | '.join(map(str, cells))} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=100)
    parser.add_argument("--lessons", type=int, default=LESSONS)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        try:
            measure(Path(folder), arguments.seed, arguments.lessons)
        except MissingDataError as error:
            raise SystemExit(f"skipped: {error}") from None


if __name__ == "__main__":
    main()
