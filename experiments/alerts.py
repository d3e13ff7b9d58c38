"""Alerts on NSL-KDD's official split, and a test of their reasons."""

import argparse
import csv
import random
import statistics
import tempfile
from pathlib import Path

from experiments.figures import mean_and_spread
from experiments.program import MissingDataError, data_file, run, run_json
from experiments.protocols import NSL_TEST, NSL_TRAIN, read_lines, write_lines

EXPLAINED_ALERTS = 2000
Rows = list[list[str]]


def column_names(model: Path) -> list[str]:
    return [column["name"] for column in run_json("info", "-m", model)["columns"]]


def detect(model: Path, rows: Rows, *options: str) -> list[dict[str, str]]:
    """`rows` start with the model's columns, in its order."""
    columns = column_names(model)
    lines = (",".join(row[: len(columns)]) for row in [columns, *rows])
    path = write_lines(model.with_name("rows.csv"), lines)
    output = run("detect", path, "-m", model, "--format", "csv", *options)
    return list(csv.DictReader(output.splitlines()))


def typical_values(rows: Rows) -> list[str]:
    """The median of each number, and the most common of each category."""
    columns = [[cell for cell in cells if cell] for cells in zip(*rows, strict=True)]
    return [
        statistics.mode(cells)
        if cells[0][0].isalpha()
        else sorted(cells, key=float)[len(cells) // 2]
        for cells in columns
    ]


def check_reasons(model: Path, alerts: Rows, typical: list[str], seed: int) -> dict[str, float]:
    """Resets each alert's named features, or as many of its other untypical ones, at random."""
    generator = random.Random(seed)
    alerts = generator.sample(alerts, min(len(alerts), EXPLAINED_ALERTS))
    columns = column_names(model)
    verdicts = detect(model, alerts, "--reasons")
    named = [{columns.index(r.split()[0]) for r in v["reasons"].split(" | ")} for v in verdicts]
    others = []
    for row, own in zip(alerts, named, strict=True):
        rest = [i for i in range(len(columns)) if i not in own and row[i] != typical[i]]
        others.append(set(generator.sample(rest, min(len(own), len(rest)))))

    figures = {"Reasons for an alert": statistics.mean(map(len, named))}
    before = statistics.mean(float(verdict["score"]) for verdict in verdicts)
    for name, choices in [("named", named), ("other", others)]:
        rows = [
            [typical[i] if i in chosen else cell for i, cell in enumerate(row)]
            for row, chosen in zip(alerts, choices, strict=True)
        ]
        after = detect(model, rows)
        fall = before - statistics.mean(float(verdict["score"]) for verdict in after)
        figures[f"Fall of the score, {name} features reset"] = fall
        gone = statistics.mean(verdict["alert"] == "0" for verdict in after)
        figures[f"Alerts gone, {name} features reset %"] = 100 * gone
    return figures


def measure(model: Path, seed: int) -> dict[str, float]:
    training, test = ([line.split(",") for line in read_lines(n)] for n in (NSL_TRAIN, NSL_TEST))
    by_alert = run_json("eval", data_file(NSL_TEST), "-m", model)["by_alert"]
    pairs = list(zip(test, detect(model, test), strict=True))
    seen = {row[41] for row in training}
    unseen = [verdict for row, verdict in pairs if row[41] not in seen]
    return {
        "Binary accuracy %": 100 * by_alert["binary_accuracy"],
        "AUC": by_alert["auc"],
        "False alarms %": 100 * by_alert["false_alarm_rate"],
        "Detection %": 100 * by_alert["detection_rate"],
        "Unseen types with an alert %": 100 * statistics.mean(v["alert"] == "1" for v in unseen),
        "Unseen types with an attack class %": 100
        * statistics.mean(verdict["class"] != "normal" for verdict in unseen),
        **check_reasons(
            model,
            [row for row, verdict in pairs if verdict["alert"] == "1"],
            typical_values([row for row in training if row[41] == "normal"]),
            seed,
        ),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", nargs="+", type=int, default=[1, 2, 3])
    parser.add_argument("--false-alarms", default="2%", help="the budget (default: 2%%)")
    arguments = parser.parse_args()
    results = []
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder) / "model"
        for seed in arguments.seeds:
            options = ("--seed", seed, "--false-alarms", arguments.false_alarms)
            try:
                run("train", data_file(NSL_TRAIN), "-o", model, *options)
            except MissingDataError as error:
                raise SystemExit(f"skipped: {error}") from None
            results.append(measure(model, seed))
    print("| Figure | Ours |\n|---|---|")
    for name in results[0]:
        decimals = 3 if name == "AUC" else 1
        print(f"| {name} | {mean_and_spread([result[name] for result in results], decimals)} |")


if __name__ == "__main__":
    main()
