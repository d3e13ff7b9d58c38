"""Models that score records of relations: the network's teacher, and a logistic regression."""

from collections.abc import Callable
from itertools import pairwise

import lightgbm
import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

Floats = NDArray[np.float64]
Scorer = Callable[[pd.DataFrame], Floats]  # The log-odds of an attack.
Fitter = Callable[[pd.DataFrame], Scorer]  # From the real rows to train on.

# More of these may only raise the teacher's score, and more of the others only lower it.
RAISING = (
    *("calls", "span", "longest_flow", "active_slots", "active_hours", "coverage", "regularity"),
    *("domain_randomness", "names", "name_length", "name_randomness"),
    *("host_past", "host_failed_domains", "host_random_domains"),
)
LOWERING = (
    *("jitter", "sent_spread", "received_spread", "suffix_share"),
    *("sharing_hosts", "destination_ports", "port_peers", "fingerprint_hosts"),
    *("fingerprint_domains", "host_nameless", "host_failing", "host_outage", "host_steady"),
)


def feature_names(records: pd.DataFrame) -> list[str]:
    names = list(records.columns)
    return names[names.index("kind") : names.index("gap_1")]


def categories_of(rows: pd.DataFrame) -> dict[str, list[str]]:
    names = feature_names(rows)
    return {
        name: sorted(rows[name].dropna().unique()) for name in names[: names.index("answer") + 1]
    }


def is_attack(rows: pd.DataFrame) -> NDArray[np.bool_]:
    return np.asarray(rows["label"] != "benign")


class Trees:
    """Small trees, each of which joins only a few features."""

    def __init__(self, simulated: pd.DataFrame, seed: int) -> None:
        self.names = feature_names(simulated)
        self.types = {
            name: pd.CategoricalDtype(all_) for name, all_ in categories_of(simulated).items()
        }
        self.settings = {
            "objective": "binary",
            "num_leaves": 8,
            "learning_rate": 0.12,
            "lambda_l2": 10,
            "min_sum_hessian_in_leaf": 3,
            "max_bin": 31,
            "feature_fraction": 0.5,
            "monotone_constraints": [(name in RAISING) - (name in LOWERING) for name in self.names],
            "num_threads": 1,
            "seed": seed,
            "verbosity": -1,
        }
        self.simulated = simulated

    def matrix(self, rows: pd.DataFrame) -> pd.DataFrame:
        return rows[self.names].astype(dict.fromkeys(self.names, float) | self.types)

    def __call__(self, real: pd.DataFrame) -> Scorer:
        rows = pd.concat([self.simulated, real])
        weights = rows["weight"].to_numpy()
        data = lightgbm.Dataset(self.matrix(rows), is_attack(rows), weight=weights)
        booster = lightgbm.train(self.settings, data, 300)
        return lambda some: np.asarray(
            booster.predict(self.matrix(some), raw_score=True, num_threads=1)
        )


class Regression:
    """For each kind of relation, on categories and on a few straight pieces of each logarithm."""

    def __init__(self, simulated: pd.DataFrame) -> None:
        self.simulated = simulated
        self.categories = categories_of(simulated)
        self.knots = {
            name: np.unique(np.log1p(simulated[name]).quantile(np.linspace(0.01, 0.99, 5)))
            for name in feature_names(simulated)
            if name not in self.categories
        }

    def expand(self, rows: pd.DataFrame) -> Floats:
        columns = [
            np.asarray(rows[name] == one) for name, all_ in self.categories.items() for one in all_
        ]
        for name, knots in self.knots.items():
            values = np.log1p(rows[name].to_numpy(float))
            columns.append(np.isnan(values))
            columns += [
                np.nan_to_num(np.clip((values - a) / (b - a), 0, 1)) for a, b in pairwise(knots)
            ]
        return np.array(columns, dtype=float).T

    def __call__(self, real: pd.DataFrame) -> Scorer:
        models = {
            kind: LogisticRegression(C=0.3, solver="newton-cholesky").fit(
                self.expand(rows), is_attack(rows), rows["weight"]
            )
            for kind, rows in pd.concat([self.simulated, real]).groupby("kind")
        }

        def score(rows: pd.DataFrame) -> Floats:
            scores = np.zeros(len(rows))
            for kind, places in rows.groupby("kind").indices.items():
                scores[places] = models[kind].decision_function(self.expand(rows.iloc[places]))
            return scores

        return score


def remembering(fit: Fitter) -> Fitter:
    """It fits once for each set of recordings."""
    scorers: dict[frozenset[str], Scorer] = {}

    def fit_once(real: pd.DataFrame) -> Scorer:
        key = frozenset(real["recording"])
        if key not in scorers:
            scorers[key] = fit(real)
        return scorers[key]

    return fit_once


def fitters(simulated: pd.DataFrame, seed: int) -> dict[str, Fitter]:
    """The teacher blends the other two. Trees find what pieces of evidence mean together, and the
    regression is steadier where rows are few."""
    trees, regression = remembering(Trees(simulated, seed)), remembering(Regression(simulated))

    def blend(real: pd.DataFrame) -> Scorer:
        return lambda rows: 0.75 * trees(real)(rows) + 0.25 * regression(real)(rows)

    return {"Teacher": blend, "LightGBM": trees, "Logistic regression": regression}
