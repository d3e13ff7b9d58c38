"""Tunes the strength of each learning method, on other seeds than those that are reported."""

import argparse
from statistics import mean

from experiments.continual import Recipe, run_all
from experiments.program import MissingDataError
from experiments.tasks import SOURCES

PROTOCOLS = ["variants-50", "types-20"]
GRIDS: dict[str, list[float]] = {
    "hsc+replay": [0, 0.001, 0.01, 0.1],
    "hsc": [0.1, 1, 10, 30, 100],
    "ewc": [1e2, 1e3, 3e3, 1e4, 1e5],
    "si": [0.1, 1, 10, 100, 1000],
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--methods", nargs="+", choices=GRIDS, default=list(GRIDS))
    parser.add_argument("--strengths", nargs="+", type=float, help="default: a grid for each")
    parser.add_argument("--seeds", nargs="+", type=int, default=[11, 12])
    arguments = parser.parse_args()
    try:
        sources = [SOURCES[name]() for name in PROTOCOLS]
    except MissingDataError as error:
        raise SystemExit(f"skipped: {error}") from None

    print("Recall less false alarms, in percent.\n")
    print("| Method | Strength |", " | ".join(PROTOCOLS), "| Mean |")
    print("|---" * (len(PROTOCOLS) + 3) + "|")
    for method in arguments.methods:
        for strength in arguments.strengths or GRIDS[method]:
            merits = []
            for source in sources:
                (runs,) = run_all(source, [Recipe(method, strength)], arguments.seeds)
                merits.append(100 * mean(one["recall"] - one["false_alarms"] for one in runs))
            cells = " | ".join(f"{merit:.2f}" for merit in [*merits, mean(merits)])
            print(f"| `{method}` | {strength:g} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
