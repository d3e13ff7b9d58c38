"""The alerts and the three engines on each table protocol, as mean and spread over seeds."""

import argparse
import statistics
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial, reduce
from operator import getitem
from pathlib import Path
from typing import Any

from experiments.figures import mean_and_spread
from experiments.program import MissingDataError, run, run_json
from experiments.protocols import PROTOCOLS, Split

ENGINES = ("fast", "full", "float")

# A key of `eval --json`, its heading, and its factor and decimals.
FIGURES = [
    ("by_class.detection_rate", "Detection %", 100, 1),
    ("by_alert.detection_rate", "Attacks with an alert %", 100, 1),
    ("by_alert.false_alarm_rate", "False alerts %", 100, 2),
    ("by_alert.auc", "AUC of the score", 1, 3),
]


def cells_of(results: list[Any]) -> list[str]:
    return [
        mean_and_spread([factor * reduce(getitem, key.split("."), r) for r in results], decimals)
        for key, _, factor, decimals in FIGURES
    ]


def gains(runs: list[dict[str, Any]], engine: str) -> str:
    """Over the default engine."""
    accuracy, f1 = (
        statistics.mean(one[engine][key] - one["fast"][key] for one in runs)
        for key in ("accuracy", "macro_f1")
    )
    return f"{100 * accuracy:+z.2f} / {f1:+z.3f}"


def evaluate(split: Split, options: list[str], seed: int, model: Path) -> dict[str, Any]:
    """Each run has one thread, so the figures do not depend on the number of cores."""
    one = ("--threads", 1)
    run("train", split.train, "-o", model, "--seed", seed, *split.train_options, *options, *one)
    return {e: run_json("eval", split.test, "-m", model, "--engine", e, *one) for e in ENGINES}


def measure(name: str, seeds: list[int], options: list[str]) -> tuple[list[str], list[str]]:
    """The default engine's figures, and the comparison with the other engines."""
    with tempfile.TemporaryDirectory() as folder:
        split = PROTOCOLS[name](Path(folder))
        models = [Path(folder) / f"{seed}.model" for seed in seeds]
        with ThreadPoolExecutor(len(seeds)) as pool:
            runs = list(pool.map(partial(evaluate, split, options), seeds, models))
        fast = [one["fast"] for one in runs]
        left = statistics.mean(sum(out["share"] for out in one["work"]["exits"]) for one in fast)
        comparison = [gains(runs, "full"), gains(runs, "float"), f"{100 * left:.1f}"]
    return cells_of(fast), comparison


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
    print("Accuracy in points / macro-F1, less those of the default engine:\n")
    print_table(["With no early exit", "In floats", "Left early %"], comparisons)
    print()
    print_table([heading for _, heading, _, _ in FIGURES], figures)


if __name__ == "__main__":
    main()
