"""XGBoost and LightGBM on the rows, features and classes that a model of ours was trained on."""

import csv
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
import xgboost
from numpy.typing import NDArray

from experiments.program import run_json
from experiments.tasks import NSL_FAMILIES

TREES = ("XGBoost", "LightGBM")
NSL_FAMILY = {kind: family for family, kinds in NSL_FAMILIES.items() for kind in kinds.split()}


@dataclass(frozen=True)
class Rows:
    cells: list[list[str]]  # In the order of the model's columns.
    values: NDArray[np.float32]
    labels: NDArray[np.int64]


class Tables:
    """Reads files as the model does. A category becomes its rank among those seen first."""

    def __init__(self, model: Path) -> None:
        self.info = run_json("info", "-m", model)
        self.classes = {name.casefold(): i for i, name in enumerate(self.info["classes"])}
        self.ranks: list[dict[str, int] | None] = [
            {} if column["type"] == "categorical" else None for column in self.info["columns"]
        ]

    def read(self, path: Path) -> Rows:
        lines = list(csv.reader(path.read_text(encoding="utf-8-sig").splitlines()))
        names = [*(column["name"] for column in self.info["columns"]), self.info["label"]]
        places: Iterable[int] = range(len(names))  # NSL-KDD has no header.
        if self.info["label"] in lines[0]:
            places = list(map(lines.pop(0).index, names))
        cells = [[line[place] for place in places] for line in lines]
        labels = [row.pop().casefold() for row in cells]
        values = [
            [
                float(cell or "nan") if ranks is None else ranks.setdefault(cell, len(ranks))
                for cell, ranks in zip(row, self.ranks, strict=True)
            ]
            for row in cells
        ]
        ids = [self.classes[NSL_FAMILY.get(label, label)] for label in labels]
        return Rows(cells, np.array(values, np.float32), np.array(ids))


def fit(name: str, rows: Rows) -> Any:
    """Neither draws anything at random, so one run stands for all seeds."""
    if name == "XGBoost":
        return xgboost.XGBClassifier().fit(rows.values, rows.labels)
    # Without the penalty, its steps for a rare class grow until the whole fit collapses.
    trees = lightgbm.LGBMClassifier(n_estimators=200, num_leaves=63, reg_lambda=1, verbose=-1)
    return trees.fit(rows.values, rows.labels)


def accuracy_and_macro_f1(predicted: NDArray[np.int64], labels: NDArray[np.int64]) -> list[float]:
    """As `eval` gives them: F1 is over the classes that have rows or were predicted."""
    f1 = [
        2
        * np.sum((predicted == c) & (labels == c))
        / (np.sum(predicted == c) + np.sum(labels == c))
        for c in np.union1d(predicted, labels)
    ]
    return [float(np.mean(predicted == labels)), float(np.mean(f1))]
