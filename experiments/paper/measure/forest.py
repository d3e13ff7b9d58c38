"""XGBoost and LightGBM."""

import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from experiments import trees
from experiments.paper.measure.problem import Problem, keep, kept, score

NODE_BYTES = 16  # A feature, a threshold or a value, and two children.


def matrix(problem: Problem, rows: pd.DataFrame) -> NDArray[np.float32]:
    ranked = dict(zip(problem.categorical, problem.category_ranks(rows).T, strict=True))
    return np.ascontiguousarray(rows.assign(**ranked), np.float32)


def depths_and_leaves(model: Any, values: NDArray[np.float32]) -> tuple[list[dict[int, int]], Any]:
    """For each tree the depth of each leaf, and the leaves that the rows reach, [rows, trees]."""
    depths: list[dict[int, int]] = []
    if hasattr(model, "get_booster"):
        for tree in model.get_booster().get_dump():  # A node's line is indented by its depth.
            lines = [line for line in tree.splitlines() if ":leaf=" in line]
            depths.append({int(line.split(":")[0]): line.count("\t") for line in lines})
        return depths, model.apply(values)
    for tree in model.booster_.dump_model()["tree_info"]:
        depths.append({})
        nodes = [(tree["tree_structure"], 0)]
        for node, depth in nodes:
            if "leaf_value" in node:
                depths[-1][node.get("leaf_index", 0)] = depth
            else:
                nodes += [(node["left_child"], depth + 1), (node["right_child"], depth + 1)]
    return depths, model.booster_.predict(values, pred_leaf=True)


def costs(model: Any, values: NDArray[np.float32]) -> dict[str, Any]:
    """A comparison counts as an addition, as does each tree's vote."""
    depths, leaves = depths_and_leaves(model, values)
    steps = [sum(1 + own[leaf] for own, leaf in zip(depths, row, strict=True)) for row in leaves]
    nodes = sum(2 * len(own) - 1 for own in depths)
    return {
        "parameters": nodes,
        "weight_bytes": nodes * NODE_BYTES,
        "operations": {"all": [0, 0, np.mean(steps), 0, 0]},
    }


def measure(folder: Path, problem: str, method: str, keep_as: str | None) -> dict[str, Any]:
    rows: Problem = kept(folder, problem)
    training, test = matrix(rows, rows.train), matrix(rows, rows.test)
    start = time.process_time()
    model = trees.make(method).set_params(n_jobs=1).fit(training, rows.train_labels)
    seconds = time.process_time() - start
    if keep_as:
        keep(folder, keep_as, (model, test))
    return {
        **score(rows, model.predict_proba(test)),
        **costs(model, matrix(rows, rows.cost_rows(256))),
        "training_seconds": seconds,
    }
