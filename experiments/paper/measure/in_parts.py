"""What HSC adds to accuracy. It acts only from a second task on, so the rows come in parts."""

import copy
import warnings
from pathlib import Path
from typing import Any

import numpy as np

from experiments.paper.measure.ours import classifier
from experiments.paper.measure.problem import Problem, kept

PARTS = 5


def measure(folder: Path, problem: str, settings: dict[str, Any], seed: int) -> dict[str, float]:
    rows: Problem = kept(folder, problem)
    first, *later = np.array_split(np.random.default_rng(seed).permutation(len(rows.train)), PARTS)
    start = classifier(rows, seed, settings=settings, force=True)
    start.fit(rows.train.iloc[first], rows.train_labels[first])
    accuracies = {}
    for method in ("hsc", "finetune"):
        model = copy.copy(start).set_params(method=method)
        with warnings.catch_warnings(action="ignore"):  # Rare classes fall short in each part.
            for part in later:
                model.partial_fit(rows.train.iloc[part], rows.train_labels[part])
        accuracies[method] = model.score(rows.test, rows.test_labels)
    return accuracies
