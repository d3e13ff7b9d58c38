"""The recipe of the network for relations.

With some fifty real implants, a flexible model learns each lab's habits. So an additive teacher is
fitted to simulated and real relations, and the network learns the teacher's verdicts on many more.
"""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from experiments.program import run

Floats = NDArray[np.float64]
Scorer = Callable[[pd.DataFrame], Floats]  # The log-odds of an attack.

SIMULATED_RUNS = 4
LESSON_ROWS = 500_000
FALSE_RECORDINGS = 0.045  # The share of clean recordings that may have a false host.

# The features that a made-up relation takes together from one other, since they depend on each
# other. Each group runs from its first column up to the next group's.
GROUP_STARTS = ("kind", "calls", "usual_sent", "sharing_hosts", "host_past")


def feature_names(records: pd.DataFrame) -> list[str]:
    names = list(records.columns)
    return names[names.index("kind") : names.index("gap_1")]


def categorical_names(records: pd.DataFrame) -> list[str]:
    names = feature_names(records)
    return names[: names.index("answer") + 1]


def training_rows(records: pd.DataFrame) -> pd.DataFrame:
    """Each relation weighs the same however often it was judged, and so does each real attack."""
    rows = records[(records["label"] != "") & (records["is_last"] == 0)]
    alike = rows.groupby(["recording", "has_names", "label"])["id"].transform("nunique")
    harmless = 3 * np.sqrt(np.minimum(1, 10 / alike)) * np.where(rows["is_exposed"], 0.1, 1)
    real = np.where(rows["label"] == "benign", harmless, 10 / alike)
    each = 1 / rows.groupby("id")["id"].transform("count")
    return rows.assign(weight=each * np.where(rows["recording"] == "", 1, real))


class Additive:
    """A logistic regression on categories, and on a few straight pieces of each number's logarithm."""

    PIECES = 4

    def __init__(self, rows: pd.DataFrame) -> None:
        self.categories = {name: rows[name].dropna().unique() for name in categorical_names(rows)}
        self.knots = {
            name: np.unique(np.log1p(rows[name]).quantile(np.linspace(0.01, 0.99, self.PIECES + 1)))
            for name in feature_names(rows)
            if name not in self.categories and rows[name].notna().any()
        }
        self.regression = LogisticRegression(C=0.3, solver="newton-cholesky")
        self.regression.fit(self.expand(rows), rows["label"] != "benign", rows["weight"])

    def expand(self, rows: pd.DataFrame) -> NDArray[np.float32]:
        columns = [rows[name] == one for name, all_ in self.categories.items() for one in all_]
        for name, knots in self.knots.items():
            values = np.log1p(rows[name].to_numpy(float))
            columns.append(np.isnan(values))
            columns += [
                np.nan_to_num(np.clip((values - low) / (high - low), 0, 1))
                for low, high in zip(knots, knots[1:], strict=False)
            ]
        return np.array(columns, dtype=np.float32).T

    def __call__(self, rows: pd.DataFrame) -> Floats:
        return np.asarray(self.regression.decision_function(self.expand(rows)), float)


def fit_teacher(rows: pd.DataFrame) -> Scorer:
    """Connections and lookups share hardly any evidence, so each kind has a model of its own."""
    models = {kind: Additive(group) for kind, group in rows.groupby("kind")}

    def score(records: pd.DataFrame) -> Floats:
        scores = np.zeros(len(records))
        for kind, places in records.groupby("kind").indices.items():
            scores[places] = models[kind](records.iloc[places])
        return scores

    return score


def choose_threshold(score: Scorer, rows: pd.DataFrame, clean_recordings: int) -> float:
    """The lowest at which the clean recordings among `rows` keep to the budget."""
    clean = rows[rows["has_names"] & (rows["label"] == "benign") & ~rows["is_exposed"]]
    clean = clean[clean["recording"] != ""]
    peaks = clean.assign(score=score(clean)).groupby(["recording", "source"])["score"].max()
    allowed = round(FALSE_RECORDINGS * clean_recordings)
    return float(peaks.nlargest(allowed + 1).iloc[-2:].mean())


def recombine(rows: pd.DataFrame, count: int, random: np.random.Generator) -> pd.DataFrame:
    """Relations whose groups of features come from different ones, half of them attacks."""
    names = feature_names(rows)
    weights = rows["weight"] / rows.groupby(rows["label"] == "benign")["weight"].transform("sum")

    def draw() -> NDArray[np.int64]:
        return random.choice(len(rows), count, p=weights / weights.sum())

    own = draw()
    columns = {}
    for name in names:
        if name in GROUP_STARTS:
            donors = np.where(random.random(count) < 0.5, own, draw())
        columns[name] = rows[name].to_numpy()[donors]
    return pd.DataFrame(columns)


def lesson(rows: pd.DataFrame, margin: Scorer, seed: int) -> pd.DataFrame:
    """Labels are drawn by the teacher's odds, so the network learns its scores too. Rows near the
    threshold are kept most often, since that is where an error costs."""
    random = np.random.default_rng(seed)
    shares = {"connections": 0.88, "lookups": 0.08, "failed lookups": 0.04}
    parts = []
    for kind, group in rows.groupby("kind"):
        made = recombine(group, int(2 * LESSON_ROWS * shares[str(kind)]), random)
        margins = margin(made)
        is_attack = random.logistic(size=len(made)) < margins
        made["label"] = np.where(is_attack, "tunnel" if kind == "lookups" else "c2", "benign")
        parts.append(
            made[random.random(len(made)) < np.maximum(0.2, np.exp(-((margins / 3) ** 2)))]
        )
    return pd.concat(parts)


def train(
    records: pd.DataFrame,
    clean_recordings: int,
    lists: Path,
    model: Path,
    seed: int,
    *options: object,
) -> None:
    """Gives `model` a new network for relations. It remembers only simulated rows."""
    rows = training_rows(records)
    teacher = fit_teacher(rows)
    threshold = choose_threshold(teacher, rows, clean_recordings)

    def margin(some: pd.DataFrame) -> Floats:
        return teacher(some) - threshold

    simulated = rows[rows["recording"] == ""].sample(40_000, random_state=seed)
    is_clear = np.where(simulated["label"] == "benign", -1, 1) * margin(simulated) > 1
    remembered, private = model.with_suffix(".csv"), model.with_suffix(".private.csv")
    simulated.loc[is_clear, [*feature_names(rows), "label"]].to_csv(remembered, index=False)
    lesson(rows, margin, seed).to_csv(private, index=False, float_format="%.5g")
    files = (remembered, "--private", private, "--names", lists, "-m", model, "-o", model)
    run("train", "--input", "relations", *files, "--seed", seed, *options)
