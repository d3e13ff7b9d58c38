"""The recipe of the network for relations.

Some fifty real implants are too few to train it on. So a teacher is fitted to simulated and real
relations, and the network learns the teacher's verdicts on many more.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from experiments.manifest import Case
from experiments.program import run
from experiments.relation_records import simulated_records
from experiments.relation_teacher import Fitter, Floats, Scorer, feature_names

SIMULATED_RUNS = 5
INNER_FOLDS = 3
FALSE_HOSTS = 1 / 30  # For each clean recording.
# The network errs around its teacher's log-odds, and the highest of a host's verdicts counts. It
# needs a higher threshold to keep to the same budget.
ALLOWANCE = 0.35
MADE_UP_ROWS = 1_000_000
# A made-up relation takes the features of one group together from another relation, since they
# depend on each other. Each group runs from its first column up to the next group's.
GROUP_STARTS = ("kind", "calls", "usual_sent", "sharing_hosts", "host_past")


def weighted(records: pd.DataFrame, most: int, seed: int) -> pd.DataFrame:
    """Up to `most` verdicts of each labelled relation, which together weigh up to 1. An implant
    keeps calling, so missing it in its first minutes costs little, and those weigh less."""
    rows = records[(records["label"] != "") & (records["is_last"] == 0)]
    rows = rows.sample(frac=1, random_state=seed).groupby("id").head(most)
    is_implant = (rows["label"] != "benign") & (rows["kind"] == "connections")
    urgency = np.where(is_implant, np.interp(rows["span"] / 60_000, (0, 15), (0.15, 1)), 1)
    return rows.assign(weight=urgency / rows.groupby("id")["id"].transform("count"))


def simulated_rows(lists: Path, seed: int) -> pd.DataFrame:
    """The offices of `simulate traffic` weigh little, since some of their look-alikes cannot be
    told from an implant."""
    runs = [simulated_records(lists, 100 * seed + number) for number in range(SIMULATED_RUNS)]
    offices = weighted(simulated_records(lists, seed, "traffic"), 3, seed)
    hosts = weighted(pd.concat(runs), 4, seed)
    rows = pd.concat([hosts, offices.assign(weight=0.2 * offices["weight"])], ignore_index=True)
    # Most rows are harmless calls to popular names. A few of them can stand for all.
    kept = np.where((rows["label"] == "benign") & (rows["familiarity"] == "popular"), 0.25, 1)
    rows["weight"] /= kept
    return rows[np.random.default_rng(seed).random(len(rows)) < kept].reset_index(drop=True)


def real_rows(records: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Each attack weighs the same, and a large clean recording does not drown the small ones."""
    rows = weighted(records, 16, seed)
    alike = rows.groupby(["recording", "has_names", "label"])["id"].transform("nunique")
    harmless = 3 * np.sqrt(np.minimum(1, 10 / alike)) * np.where(rows["is_exposed"], 0.1, 1)
    share = np.where(rows["label"] == "benign", harmless, 5 / alike)
    return rows.assign(weight=rows["weight"] * share)


@dataclass(frozen=True)
class Teacher:
    score: Scorer
    threshold: float
    real: pd.DataFrame  # The rows that it was fitted to.

    def margins(self, records: pd.DataFrame) -> Floats:
        return self.score(records) - self.threshold


def fit_teacher(fit: Fitter, records: pd.DataFrame, training: list[Case], seed: int) -> Teacher:
    """It sees only the recordings of `training`. The threshold keeps their false hosts within the
    budget, when each is scored by a teacher that has not seen its network."""
    records = records[records["recording"].isin([case.recording for case in training])]
    rows = real_rows(records, seed)
    clean = records[records["has_names"] & (records["label"] == "benign") & ~records["is_exposed"]]
    networks = np.random.default_rng(seed).permutation(sorted(set(records["network"])))
    scored = []
    for part in np.array_split(networks, INNER_FOLDS):
        unseen = clean[clean["network"].isin(part) & (clean["is_last"] == 0)]
        scored.append(unseen.assign(score=fit(rows[~rows["network"].isin(part)])(unseen)))
    peaks = pd.concat(scored).groupby(["recording", "source"])["score"].max()
    allowed = round(FALSE_HOSTS * sum(case.attack == "benign" for case in training))
    return Teacher(fit(rows), float(peaks.nlargest(allowed + 1).iloc[-2:].mean()), rows)


def recombine(
    rows: pd.DataFrame, margins: Floats, count: int, random: np.random.Generator
) -> pd.DataFrame:
    """Relations with some groups of features, and a few single ones, from other relations. Half of
    the donors are attacks, and the others are mostly those that look like one."""
    is_harmless = rows["label"] == "benign"
    weights = rows["weight"] * np.where(is_harmless, np.exp(np.clip(margins / 2, -4, 0)), 1)
    weights /= weights.groupby(is_harmless).transform("sum")

    def draw() -> NDArray[np.int64]:
        return random.choice(len(rows), count, p=weights / weights.sum())

    own, stray = draw(), draw()
    columns = {}
    for name in feature_names(rows):
        if name in GROUP_STARTS:
            donors = np.where(random.random(count) < 0.55, own, draw())
        values = rows[name].to_numpy()
        columns[name] = values[np.where(random.random(count) < 0.04, stray, donors)]
    return pd.DataFrame(columns)


def made_up_rows(rows: pd.DataFrame, teacher: Teacher, seed: int) -> pd.DataFrame:
    """Labels are drawn by the teacher's odds, so the network learns its scores too. The odds are
    squared, which halves the noise of that draw. Rows near the threshold are kept most often."""
    random = np.random.default_rng(seed)
    shares = {"connections": 0.88, "lookups": 0.08, "failed lookups": 0.04}
    parts = []
    for kind, group in rows.groupby("kind"):
        made = recombine(
            group, teacher.margins(group), int(MADE_UP_ROWS * shares[str(kind)]), random
        )
        margins = teacher.margins(made) - ALLOWANCE
        is_attack = random.logistic(size=len(made)) < 2 * margins
        made["label"] = np.where(is_attack, "tunnel" if kind == "lookups" else "c2", "benign")
        parts.append(
            made[random.random(len(made)) < np.maximum(0.3, np.exp(-((margins / 2.5) ** 2)))]
        )
    return pd.concat(parts)


def train(
    simulated: pd.DataFrame, teacher: Teacher, lists: Path, model: Path, seed: int, *options: object
) -> None:
    """Gives `model` a new network for relations. It remembers only simulated rows on which the
    teacher and the simulator agree."""
    sample = simulated.sample(min(40_000, len(simulated)), random_state=seed)
    agrees = np.where(sample["label"] == "benign", -1, 1) * teacher.margins(sample) > 1
    remembered, private = model.with_suffix(".csv"), model.with_suffix(".private.csv")
    sample.loc[agrees, [*feature_names(sample), "label"]].to_csv(remembered, index=False)
    donors = pd.concat(
        [simulated, teacher.real.assign(weight=3 * teacher.real["weight"])], ignore_index=True
    )
    made_up_rows(donors, teacher, seed).to_csv(private, index=False, float_format="%.4g")
    files = (remembered, "--private", private, "--names", lists, "-m", model, "-o", model)
    run("train", "--input", "relations", *files, "--seed", seed, *options)
