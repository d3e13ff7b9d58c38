"""Cross-validation of the built-in model's recipe, with all recordings of a network in one fold."""

import argparse
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from experiments import flow_network
from experiments.figures import mean_and_spread
from experiments.flow_network import TrainingLog
from experiments.manifest import CLASSES, Case, Incident, cases, detect, folds
from experiments.program import MissingDataError

Detector = Callable[[Case], list[Incident]]


@dataclass
class Outcome:
    found: Counter[str] = field(default_factory=Counter)
    false_incidents: int = 0
    false_hosts: int = 0
    errors: list[str] = field(default_factory=list)

    def add(self, case: Case, incidents: list[Incident]) -> None:
        if case.attack == "benign":
            self.false_incidents += len(incidents)
            self.false_hosts += len({incident.suspect for incident in incidents})
            self.errors += [f"false {one.attack} in {case.recording}" for one in incidents]
        elif any(map(case.is_found_by, incidents)):
            self.found[case.attack] += 1
        else:
            self.errors.append(f"missed {case.attack} in {case.recording}")


def outside(fold: list[Case], logs: list[TrainingLog]) -> list[TrainingLog]:
    networks = {case.network for case in fold}
    return [log for log in logs if log.network not in networks]


def fit(name: str, logs: list[TrainingLog], model: Path, seed: int, *options: object) -> Detector:
    if name == "LightGBM":
        from experiments.traffic_trees import Trees

        return Trees([log.path for log in logs], seed).detect
    flow_network.train(logs, model, seed, *options)
    return lambda case: detect(case.path, *case.options, "-m", model, *options)


def cross_validate(names: list[str], seed: int, *options: object) -> dict[str, Outcome]:
    outcomes = {name: Outcome() for name in names}
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        logs = flow_network.write_training_logs(folder, seed)
        for number, fold in enumerate(folds(), start=1):
            for name in names:
                detector = fit(name, outside(fold, logs), folder / "model", seed, *options)
                for case in fold:
                    if case.attack in ("benign", *CLASSES):
                        outcomes[name].add(case, detector(case))
                print(f"Seed {seed}, {name}: fold {number} is done", file=sys.stderr)
    return outcomes


def print_table(runs: list[dict[str, Outcome]]) -> None:
    totals = Counter(case.attack for case in cases())
    titles = [f"`{attack}`, of {totals[attack]}" for attack in CLASSES]
    titles += [f"False incidents in {totals['benign']} clean recordings", "False hosts"]
    print(f"| Model | {' | '.join(titles)} |\n" + "|---" * (len(titles) + 1) + "|")
    for name in runs[0]:
        figures = [
            [*(one.found[attack] for attack in CLASSES), one.false_incidents, one.false_hosts]
            for one in (run[name] for run in runs)
        ]
        cells = [mean_and_spread(list(column), 1) for column in zip(*figures, strict=True)]
        print(f"| {name} | {' | '.join(cells)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    names = ["NeuroPulse", "LightGBM"]
    parser.add_argument("--seeds", nargs="+", type=int, default=[1, 2, 3])
    parser.add_argument("--models", nargs="+", choices=names, default=names)
    parser.add_argument("--threads", type=int, help="for NeuroPulse (default: all cores)")
    parser.add_argument("--errors", action="store_true", help="also list what each model got wrong")
    arguments = parser.parse_args()
    options = ("--threads", arguments.threads) if arguments.threads else ()
    try:
        runs = [cross_validate(arguments.models, seed, *options) for seed in arguments.seeds]
    except MissingDataError as error:
        raise SystemExit(f"skipped: {error}") from None
    print_table(runs)
    for name in arguments.models if arguments.errors else ():
        for what, count in Counter(e for run in runs for e in run[name].errors).most_common():
            print(f"{name}: {what}, {count} in all")


if __name__ == "__main__":
    main()
