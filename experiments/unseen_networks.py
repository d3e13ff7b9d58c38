"""Cross-validation of the built-in model's recipe, with all recordings of a network in one fold."""

import argparse
import sys
import tempfile
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from experiments import flow_network
from experiments.figures import mean_and_spread
from experiments.flow_network import TrainingLog
from experiments.manifest import CLASSES, FOLDS, Case, Incident, cases, detect, folds
from experiments.program import MissingDataError

if TYPE_CHECKING:
    from experiments.unseen_relations import Counts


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


def cross_validate(with_trees: bool, seed: int) -> tuple[dict[str, Outcome], "Counts"]:
    # These two need LightGBM, which the tests of this module do without.
    from experiments.traffic_trees import Trees
    from experiments.unseen_relations import RelationTrials

    outcomes: dict[str, Outcome] = defaultdict(Outcome)
    with tempfile.TemporaryDirectory() as temporary, ThreadPoolExecutor(1) as pool:
        folder = Path(temporary)
        logs = flow_network.write_training_logs(folder, seed)
        # The networks for flows train on one core, while the other prepares the relations.
        models = [folder / f"{number}.model" for number in range(FOLDS)]
        trained = [
            pool.submit(flow_network.train, outside(fold, logs), model, seed, "--threads", 1)
            for fold, model in zip(folds(), models, strict=True)
        ]
        relations = RelationTrials(folder, seed)
        for number, (fold, model) in enumerate(zip(folds(), models, strict=True)):
            relations.fit_teachers(fold)
            trained[number].result()
            relations.train(model)
            trees = Trees([log.path for log in outside(fold, logs)], seed) if with_trees else None
            for case in (case for case in fold if case.attack in ("benign", *CLASSES)):
                outcomes["NeuroPulse"].add(case, detect(case.path, *case.options, "-m", model))
                relations.examine(case, model)
                if trees is not None:
                    outcomes["LightGBM on flows"].add(case, trees.detect(case))
            ours = outcomes["NeuroPulse"]
            print(
                f"Seed {seed}: fold {number + 1} is done. So far, {ours.found.total()} attacks are "
                f"found, and {ours.false_hosts} hosts are false.",
                file=sys.stderr,
            )
    return outcomes, relations.counts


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
    from experiments import unseen_relations

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", nargs="+", type=int, default=[1, 2, 3])
    parser.add_argument("--trees", action="store_true", help="add LightGBM on the records of flows")
    parser.add_argument("--errors", action="store_true", help="also list what each model got wrong")
    arguments = parser.parse_args()
    try:
        runs = [cross_validate(arguments.trees, seed) for seed in arguments.seeds]
    except MissingDataError as error:
        raise SystemExit(f"skipped: {error}") from None
    print_table([outcomes for outcomes, _ in runs])
    print()
    unseen_relations.print_table([counts for _, counts in runs])
    for name in runs[0][0] if arguments.errors else ():
        errors = Counter(error for outcomes, _ in runs for error in outcomes[name].errors)
        for what, count in errors.most_common():
            print(f"{name}: {what}, {count} in all")


if __name__ == "__main__":
    main()
