"""Cross-validation of the built-in model's recipe, with all files of a network in one fold."""

import argparse
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from experiments import built_in
from experiments.figures import mean_and_spread
from experiments.program import MissingDataError
from experiments.traffic_data import (
    Incident,
    Recording,
    busiest_host,
    detect,
    flows_of,
    is_found,
    mix,
    recordings,
)

FOLDS = 3
Detector = Callable[[Path], list[Incident]]


@dataclass
class Outcome:
    found: int = 0
    found_when_mixed: int = 0
    benign_flows: int = 0
    false_incidents: int = 0
    errors: list[str] = field(default_factory=list)


def split(everything: list[Recording]) -> list[list[Recording]]:
    """Evens out the benign flows, and then the attacks."""
    networks = defaultdict(list)
    for recording in everything:
        networks[recording.network].append(recording)

    def benign_flows(group: list[Recording]) -> int:
        return sum(len(flows_of(one.path)) for one in group if not one.attack)

    def attacks(group: list[Recording]) -> int:
        return sum(bool(one.attack) for one in group)

    folds: list[list[Recording]] = [[] for _ in range(FOLDS)]
    for group in sorted(networks.values(), key=benign_flows, reverse=True):
        min(folds, key=benign_flows if benign_flows(group) else attacks).extend(group)
    return folds


def examine(detector: Detector, fold: list[Recording], mixed: Path, outcome: Outcome) -> None:
    benign = [one for one in fold if not one.attack]
    background = max(benign, key=lambda one: len(busiest_host(one)[1]))
    for recording in benign:
        incidents = detector(recording.path)
        outcome.benign_flows += len(flows_of(recording.path))
        outcome.false_incidents += len(incidents)
        outcome.errors += [f"false {one.attack} in {recording.path.name}" for one in incidents]
    for attack in (one for one in fold if one.attack):
        host = mix(attack, background, mixed)
        alone = is_found(attack, attack.host, detector(attack.path))
        among_others = is_found(attack, host, detector(mixed))
        outcome.found += alone
        outcome.found_when_mixed += among_others
        outcome.errors += [f"missed {attack.path.name}"] * (not alone)
        outcome.errors += [f"missed {attack.path.name} when mixed"] * (not among_others)


def fit(name: str, logs: list[built_in.TrainingLog], model: Path, seed: int) -> Detector:
    if name == "LightGBM":
        from experiments.traffic_trees import Trees

        return Trees([log.path for log in logs], seed).detect
    built_in.train(logs, model, seed, "--threads", 1)
    return lambda path: detect(path, "-m", model)


def cross_validate(names: list[str], seed: int) -> dict[str, Outcome]:
    folds = split(recordings())
    outcomes = {name: Outcome() for name in names}
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        logs = built_in.write_training_logs(folder, seed)
        held_out = [{recording.network for recording in fold} for fold in folds]
        training = [[log for log in logs if log.network not in test] for test in held_out]
        models = [folder / f"{number}.model" for number in range(FOLDS)]
        for name in names:
            with ThreadPoolExecutor(1 if name == "LightGBM" else FOLDS) as pool:
                detectors = list(pool.map(partial(fit, name, seed=seed), training, models))
            for detector, fold in zip(detectors, folds, strict=True):
                examine(detector, fold, folder / "mixed.json", outcomes[name])
            print(f"Seed {seed}, {name}: {outcomes[name]}", file=sys.stderr)
    return outcomes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    names = ["NeuroPulse", "LightGBM"]
    parser.add_argument("--seeds", nargs="+", type=int, default=[1, 2, 3])
    parser.add_argument("--models", nargs="+", choices=names, default=names)
    arguments = parser.parse_args()
    try:
        runs = [cross_validate(arguments.models, seed) for seed in arguments.seeds]
    except MissingDataError as error:
        raise SystemExit(f"skipped: {error}") from None
    print("| Model | Found | Found when mixed | False incidents | In 10,000 benign flows |")
    print("|---|---|---|---|---|")
    for name in arguments.models:
        outcomes = [run[name] for run in runs]
        cells = [
            mean_and_spread([one.found for one in outcomes], 1),
            mean_and_spread([one.found_when_mixed for one in outcomes], 1),
            mean_and_spread([one.false_incidents for one in outcomes], 1),
            mean_and_spread([1e4 * one.false_incidents / one.benign_flows for one in outcomes], 2),
        ]
        print(f"| {name} | {' | '.join(cells)} |")
    for name in arguments.models:
        for what, count in Counter(e for run in runs for e in run[name].errors).most_common():
            print(f"{name}: {what}, {count} in all")


if __name__ == "__main__":
    main()
