"""The rows that every method gets, and the scores that each is given."""

import pickle
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn import metrics

FALSE_ALARM_RATES = np.geomspace(1e-4, 1, 161)


@dataclass(frozen=True)
class Problem:
    train: pd.DataFrame
    train_labels: NDArray[np.int64]
    test: pd.DataFrame
    test_labels: NDArray[np.int64]
    classes: list[str]  # Benign first.

    @property
    def categorical(self) -> list[str]:
        return list(self.train.select_dtypes(exclude="number"))

    @property
    def numeric(self) -> list[str]:
        return list(self.train.select_dtypes("number"))

    def cost_rows(self, count: int) -> pd.DataFrame:
        """An even sample of the test rows, on which operations are counted."""
        return self.test[:: max(len(self.test) // count, 1)]

    def category_ranks(self, rows: pd.DataFrame) -> NDArray[np.int64]:
        """By first appearance in the training rows, from 1. Any other value is 0."""
        ranks = np.zeros((len(rows), len(self.categorical)), np.int64)
        for i, name in enumerate(self.categorical):
            ranks[:, i] = 1 + pd.Index(self.train[name].dropna().unique()).get_indexer(rows[name])
        return ranks


def keep(folder: Path, name: str, value: object) -> None:
    """For later jobs of the same run."""
    path = folder / "kept" / f"{name}.pickle"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.with_suffix(".new").write_bytes(pickle.dumps(value))
    path.with_suffix(".new").replace(path)


def kept(folder: Path, name: str) -> Any:
    return pickle.loads((folder / "kept" / f"{name}.pickle").read_bytes())


def score(problem: Problem, probabilities: NDArray[Any]) -> dict[str, Any]:
    """As in `eval`, macro-F1 is over the classes that have rows or were predicted."""
    labels, predicted = problem.test_labels, probabilities.argmax(1)
    ids = range(len(problem.classes))
    is_attack = labels > 0
    odds = probabilities[:, 1:].sum(1, np.float64) / np.maximum(probabilities[:, 0], 1e-37)
    false_alarms, detections, _ = metrics.roc_curve(is_attack, odds)
    return {
        "accuracy": metrics.accuracy_score(labels, predicted),
        "macro_f1": metrics.f1_score(labels, predicted, average="macro"),
        "binary_accuracy": metrics.accuracy_score(is_attack, predicted > 0),
        "false_alarms": float(np.mean(predicted[~is_attack] > 0)),
        "auc": metrics.auc(false_alarms, detections),
        "macro_auc": np.mean(
            [metrics.roc_auc_score(labels == c, probabilities[:, c]) for c in np.unique(labels)]
        ),
        "roc": np.interp(FALSE_ALARM_RATES, false_alarms, detections).tolist(),
        "classes": problem.classes,
        "rows": [len(problem.train), len(labels)],
        "f1": metrics.f1_score(
            labels, predicted, labels=ids, average=None, zero_division=0
        ).tolist(),
        "confusion": metrics.confusion_matrix(labels, predicted, labels=ids).tolist(),
    }
