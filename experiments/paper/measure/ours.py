"""NeuroPulse, through its Python package."""

import math
import time
import tomllib
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from experiments.paper.measure.problem import Problem, keep, kept, score
from neuropulse import NeuroPulseClassifier


def classifier(problem: Problem, seed: int, **parameters: Any) -> NeuroPulseClassifier:
    """It must use every column, as the baselines do."""
    return NeuroPulseClassifier(
        numeric=problem.numeric,
        categorical=problem.categorical,
        n_jobs=1,
        random_state=seed,
        **parameters,
    )


def recall(inputs: NDArray[np.float32], allowed: NDArray[np.bool_]) -> float:
    """Of exact top-k, by the best k of the allowed keys. One that ties with the k-th is as good.

    A silent neuron's query is zero, and would be right with any key, so it is left out.
    """
    queries, keys = inputs[:, 0].astype(np.float64), inputs[:, 1].astype(np.float64)
    scores = queries @ keys.swapaxes(-1, -2)
    k = math.isqrt(scores.shape[-1])
    is_best = scores >= np.sort(scores)[..., [-k]] - 1e-9
    found = np.minimum((is_best & allowed).sum(-1), k)
    return float(found[queries.any(-1)].mean() / k)


def window_recalls(model: NeuroPulseClassifier, rows: pd.DataFrame, window: int) -> dict[str, Any]:
    """For each block, with the chosen keys, and with as many random keys as a window has."""
    weights, generator = model.attention_weights(rows), np.random.default_rng(1)
    recalls = {}
    for name, inputs in model.attention_inputs(rows).items():
        tokens = inputs.shape[-2]
        is_drawn = np.broadcast_to(
            np.arange(tokens) < window * math.isqrt(tokens), weights[name].shape
        )
        at_random = generator.permuted(is_drawn, axis=-1)
        recalls[name] = [recall(inputs, weights[name] > 0), recall(inputs, at_random)]
    return recalls


def mean_operations(model: NeuroPulseClassifier, problem: Problem) -> dict[str, list[float]]:
    operations = model.operations(problem.cost_rows(256))
    return {name: counts.mean(0).tolist() for name, counts in operations.items()}


def measure(
    folder: Path,
    problem: str,
    preset: str,
    settings: dict[str, Any],
    seed: int,
    keep_as: str | None,
) -> dict[str, Any]:
    rows: Problem = kept(folder, problem)
    start = time.process_time()
    model = classifier(rows, seed, preset=preset, settings=settings)
    model.fit(rows.train, rows.train_labels)
    seconds = time.process_time() - start
    if keep_as:
        keep(folder, keep_as, (model, rows.test))
    info, history = model.info(), model.history_
    chosen = tomllib.loads(info["settings"])
    records = history.index * info["training"]["records_seen"] / len(history)
    as_default = {
        **score(rows, model.predict_proba(rows.test)),
        "operations": mean_operations(model, rows),
    }
    as_whole = as_default
    if chosen["exits"]["disagreement"] > 0:
        model.set_params(engine="full")
        as_whole = {
            "accuracy": model.score(rows.test, rows.test_labels),
            "operations": mean_operations(model, rows),
        }
    window = chosen["attention"]["window"]
    return {
        **as_default,
        **{f"whole_{key}": as_whole[key] for key in ("accuracy", "operations")},  # With no exit.
        "history": np.c_[records, history.training_loss, history.validation_accuracy].tolist(),
        "training_seconds": seconds,
        "parameters": info["parameters"],
        "weight_bytes": 4 * info["parameters"],
        "window_recall": window_recalls(model, rows.cost_rows(64), window) if window else {},
    }
