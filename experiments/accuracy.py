"""Trains and evaluates on each table protocol, and prints mean and spread over seeds."""

import argparse
import statistics
import tempfile
from functools import reduce
from operator import getitem
from pathlib import Path

from experiments.program import MissingDataError, run, run_json
from experiments.protocols import PROTOCOLS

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


def mean_and_spread(values: list[float], decimals: int) -> str:
    mean = f"{statistics.mean(values):.{decimals}f}"
    return f"{mean} ± {statistics.stdev(values):.{decimals}f}" if len(values) > 1 else mean


def measure(name: str, seeds: list[int], options: list[str]) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        split = PROTOCOLS[name](Path(folder))
        model = Path(folder) / "model"
        results = []
        for seed in seeds:
            run("train", split.train, "-o", model, "--seed", seed, *split.train_options, *options)
            results.append(run_json("eval", split.test, "-m", model))
    return [
        mean_and_spread([factor * reduce(getitem, key.split("."), r) for r in results], decimals)
        for key, _, factor, decimals in FIGURES
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--protocols", nargs="+", choices=PROTOCOLS, default=list(PROTOCOLS))
    parser.add_argument("--seeds", nargs="+", type=int, default=[1, 2, 3])
    parser.add_argument("--config", help="a settings file for `train`")
    arguments = parser.parse_args()
    options = ["--config", arguments.config] if arguments.config else []

    print("| Protocol |", " | ".join(heading for _, heading, _, _ in FIGURES), "|")
    print("|---" * (len(FIGURES) + 1) + "|")
    for name in arguments.protocols:
        try:
            cells = measure(name, arguments.seeds, options)
        except MissingDataError as error:
            cells = [f"skipped: {error}"]
        print(f"| `{name}` |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
