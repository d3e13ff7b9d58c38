"""Trains and evaluates on each table protocol, and prints mean and spread over seeds."""

import argparse
import statistics
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial, reduce
from operator import getitem
from pathlib import Path
from typing import Any

from experiments import trees
from experiments.figures import mean_and_spread
from experiments.program import MissingDataError, run, run_json
from experiments.protocols import PROTOCOLS, Split

ENGINES = {"fast": "NeuroPulse", "full": "With no early exit", "float": "In floats"}

# A key of `eval --json`, its heading, and its factor and decimals.
FIGURES = [
    ("accuracy", "Accuracy %", 100, 2),
    ("macro_f1", "Macro-F1", 1, 3),
    ("by_class.detection_rate", "Detection %", 100, 1),
    ("by_class.false_alarm_rate", "False alarms %", 100, 2),
    ("by_class.auc", "AUC", 1, 3),
    ("by_alert.detection_rate", "Attacks with an alert %", 100, 1),
    ("by_alert.false_alarm_rate", "False alerts %", 100, 2),
    ("by_alert.auc", "AUC of the score", 1, 3),
]


def cells_of(results: list[Any], figures: list[tuple[str, str, int, int]]) -> list[str]:
    return [
        mean_and_spread([factor * reduce(getitem, key.split("."), r) for r in results], decimals)
        for key, _, factor, decimals in figures
    ]


def tree_cells(split: Split, model: Path) -> list[str]:
    tables = trees.Tables(model)
    training, test = tables.read(split.train), tables.read(split.test)
    predictions = (trees.fit(name, training).predict(test.values) for name in trees.TREES)
    scores = (trees.accuracy_and_macro_f1(predicted, test.labels) for predicted in predictions)
    return [f"{100 * accuracy:.2f} / {f1:.3f}" for accuracy, f1 in scores]


def evaluate(split: Split, options: list[str], seed: int, model: Path) -> dict[str, Any]:
    """Each run has one thread, so the figures do not depend on the number of cores."""
    one = ("--threads", 1)
    run("train", split.train, "-o", model, "--seed", seed, *split.train_options, *options, *one)
    return {e: run_json("eval", split.test, "-m", model, "--engine", e, *one) for e in ENGINES}


def measure(name: str, seeds: list[int], options: list[str]) -> tuple[list[str], list[str]]:
    """The default engine's figures, and the comparison with the other engines and the trees."""
    with tempfile.TemporaryDirectory() as folder:
        split = PROTOCOLS[name](Path(folder))
        models = [Path(folder) / f"{seed}.model" for seed in seeds]
        with ThreadPoolExecutor(len(seeds)) as pool:
            runs = list(pool.map(partial(evaluate, split, options), seeds, models))
        engines = [" / ".join(cells_of([one[e] for one in runs], FIGURES[:2])) for e in ENGINES]
        fast = [one["fast"] for one in runs]
        left = statistics.mean(sum(out["share"] for out in one["work"]["exits"]) for one in fast)
        comparison = [*engines, *tree_cells(split, models[0]), f"{100 * left:.1f}"]
    return cells_of(fast, FIGURES[2:]), comparison


def print_table(headings: list[str], rows: dict[str, list[str]]) -> None:
    print("| Protocol |", " | ".join(headings), "|")
    print("|---" * (len(headings) + 1) + "|")
    for name, cells in rows.items():
        print(f"| `{name}` |", " | ".join(cells), "|")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--protocols", nargs="+", choices=PROTOCOLS, default=list(PROTOCOLS))
    parser.add_argument("--seeds", nargs="+", type=int, default=[1, 2, 3])
    parser.add_argument("--config", help="a settings file for `train`")
    arguments = parser.parse_args()
    options = ["--config", arguments.config] if arguments.config else []

    figures, comparisons = {}, {}
    for name in arguments.protocols:
        try:
            figures[name], comparisons[name] = measure(name, arguments.seeds, options)
        except MissingDataError as error:
            print(f"`{name}` is skipped: {error}")
    print("Accuracy % / macro-F1:\n")
    print_table([*ENGINES.values(), *trees.TREES, "Left early %"], comparisons)
    print()
    print_table([heading for _, heading, _, _ in FIGURES[2:]], figures)


if __name__ == "__main__":
    main()
