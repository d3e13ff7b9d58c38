"""Teaches a model one task after another, and measures what it keeps.

It prints a table of means and deviations over the seeds. `--json FILE` also writes each run's
accuracy matrix: row i holds the recall of tasks 0 to i, just after task i.
"""

import argparse
import csv
import itertools
import json
import os
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import mean
from typing import Any

from experiments.figures import mean_and_spread
from experiments.program import MissingDataError, run, run_json
from experiments.protocols import write_lines
from experiments.tasks import SOURCES, Group, Source, draw_tasks

METHODS = ["hsc+replay", "replay", "hsc", "ewc", "si", "finetune"]
FIGURES = {
    "retention": "Retention %",
    "recall": "Recall %",
    "forgetting": "Forgetting %",
    "false_alarms": "False alarms %",
    "alert_recall": "Attacks with an alert %",
    "alert_false_alarms": "False alerts %",
}


@dataclass(frozen=True)
class Recipe:
    method: str
    strength: float | None = None
    settings: str = ""  # TOML for `train`.


def summarize(matrix: list[list[float]]) -> dict[str, float]:
    """Forgetting is the mean fall from a task's best recall before the end to its final one."""
    final, earlier = matrix[-1], range(len(matrix) - 1)
    learned = sum(matrix[task][task] for task in earlier)
    return {
        "retention": sum(final[:-1]) / learned if learned else 0.0,
        "recall": mean(final),
        "forgetting": mean(max(row[t] for row in matrix[t:-1]) - final[t] for t in earlier),
    }


def score(model: Path, header: str, groups: list[Group]) -> tuple[list[float], list[float]]:
    """Each group's share of rows with the right class, and its share with an alert."""
    path = write_lines(model.with_name("test.csv"), [header, *(r for g in groups for r in g.rows)])
    output = run("detect", path, "-m", model, "--format", "csv", "--threads", 1)
    verdicts = csv.DictReader(output.splitlines())
    recalls, alerts = [], []
    for group in groups:
        own = list(itertools.islice(verdicts, len(group.rows)))
        recalls.append(sum(verdict["class"] == group.label for verdict in own) / len(own))
        alerts.append(sum(verdict["alert"] == "1" for verdict in own) / len(own))
    return recalls, alerts


def run_sequence(source: Source, recipe: Recipe, seed: int) -> dict[str, Any]:
    """Lessons are forced, so that every method reaches the end. `blocked` lists the objections."""
    tasks, benign = draw_tasks(source, seed)
    matrix: list[list[float]] = []
    blocked = {}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        model = folder / "model"
        common = ["-o", model, "--seed", seed, "--threads", 1]
        lesson = ["-m", model, "--force", "--method", recipe.method]
        lesson += [] if recipe.strength is None else ["--strength", recipe.strength]
        for done, task in enumerate(tasks, 1):
            rows = write_lines(folder / "task.csv", [source.header, *task.training])
            if done == 1:
                settings = write_lines(folder / "settings.toml", [recipe.settings])
                run("train", rows, "--config", settings, *common)
            elif objections := run_json("learn", rows, *lesson, *common)["objections"]:
                blocked[task.test.name] = objections
            recalls, alerts = score(model, source.header, [t.test for t in tasks[:done]])
            matrix.append(recalls)
        (benign_recall,), (false_alerts,) = score(model, source.header, [benign])
    return {
        "seed": seed,
        **summarize(matrix),
        "false_alarms": 1 - benign_recall,
        "alert_recall": mean(alerts),
        "alert_false_alarms": false_alerts,
        "blocked": blocked,
        "tasks": [task.test.name for task in tasks],
        "matrix": matrix,
    }


def run_all(source: Source, recipes: list[Recipe], seeds: list[int]) -> list[list[dict[str, Any]]]:
    """Each run has one thread, so the figures do not depend on the number of cores."""
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        jobs = [[pool.submit(run_sequence, source, r, seed) for seed in seeds] for r in recipes]
        return [[job.result() for job in own] for own in jobs]


def table_row(protocol: str, recipe: Recipe, runs: list[dict[str, Any]]) -> str:
    cells = [mean_and_spread([100 * one[key] for one in runs], 1) for key in FIGURES]
    blocked = sum(len(one["blocked"]) for one in runs)
    lessons = sum(len(one["tasks"]) - 1 for one in runs)
    return f"| `{protocol}` | `{recipe.method}` | {' | '.join(cells)} | {blocked} of {lessons} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--protocols", nargs="+", choices=SOURCES, default=list(SOURCES))
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=METHODS)
    parser.add_argument("--seeds", nargs="+", type=int, default=[1, 2, 3])
    parser.add_argument("--strength", type=float, help="default: each method's own")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="a setting")
    parser.add_argument("--json", type=Path, metavar="FILE", help="where to write every run")
    arguments = parser.parse_args()
    recipes = [Recipe(m, arguments.strength, "\n".join(arguments.set)) for m in arguments.methods]

    print("| Protocol | Method |", " | ".join(FIGURES.values()), "| Guard objects |")
    print("|---" * (len(FIGURES) + 3) + "|")
    results = []
    for protocol in arguments.protocols:
        try:
            source = SOURCES[protocol]()
        except MissingDataError as error:
            print(f"| `{protocol}` | skipped: {error} |")
            continue
        for recipe, runs in zip(recipes, run_all(source, recipes, arguments.seeds), strict=True):
            print(table_row(protocol, recipe, runs), flush=True)
            means = {key: mean(one[key] for one in runs) for key in FIGURES}
            results.append({"protocol": protocol, **asdict(recipe), **means, "runs": runs})
        if arguments.json:
            arguments.json.write_text(json.dumps(results) + "\n")


if __name__ == "__main__":
    main()
