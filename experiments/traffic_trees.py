"""LightGBM in the network's place: the same records and training rows, and five alerts to open."""

import io
import subprocess
from collections import defaultdict
from functools import cache
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd

from experiments.manifest import Case, Incident
from experiments.program import command

CLASSES = ["benign", "scan", "flood", "bruteforce", "c2", "tunnel"]
CATEGORICAL = ["protocol", "service", "outcome", "opening", "recipient", "port_range"]
FIRST_FEATURE = 6
ALERTS_TO_OPEN, SILENCE_TO_CLOSE = 5, 3600
THRESHOLD = 4.6


def read_records(path: Path, only_sampled: bool = False) -> pd.DataFrame:
    with subprocess.Popen(command("flows", path, "--features"), stdout=subprocess.PIPE) as process:
        assert process.stdout is not None
        lines = [
            line
            for line in process.stdout
            if not only_sampled or line.split(b",", FIRST_FEATURE)[FIRST_FEATURE - 1] != b"0"
        ]
    if process.returncode != 0:
        raise RuntimeError(f"{path}: its features could not be read")
    return pd.read_csv(io.BytesIO(b"".join(lines)), dtype={"label": str})


@cache
def training_rows(path: Path) -> pd.DataFrame:
    return read_records(path, only_sampled=True)


def features(records: pd.DataFrame) -> pd.DataFrame:
    return records.iloc[:, FIRST_FEATURE:].astype(dict.fromkeys(CATEGORICAL, "category"))


def gather(scored: pd.DataFrame) -> list[Incident]:
    incidents = []
    times: defaultdict[tuple[str, str], list[float]] = defaultdict(list)
    for alert in scored[scored["score"] > THRESHOLD].itertuples():
        case = times[alert.attack, alert.target if alert.attack == "flood" else alert.source]
        if case and alert.ts - case[-1] > SILENCE_TO_CLOSE:
            case.clear()
        case.append(alert.ts)
        if len(case) == ALERTS_TO_OPEN:
            incidents.append(Incident(alert.attack, alert.source, (alert.target,)))
    return incidents


class Trees:
    def __init__(self, logs: list[Path], seed: int) -> None:
        rows = pd.concat(map(training_rows, logs))
        # Without the penalty on leaves, boosting diverges on classes that separate this well.
        settings = {"objective": "multiclass", "num_class": len(CLASSES), "num_leaves": 63}
        settings |= {"lambda_l2": 1, "seed": seed, "verbosity": -1}
        data = lightgbm.Dataset(features(rows), rows["label"].map(CLASSES.index))
        self.booster = lightgbm.train(settings, data, num_boost_round=200)

    def score(self, path: Path) -> pd.DataFrame:
        records = read_records(path)
        probabilities = np.asarray(self.booster.predict(features(records)))
        return records.iloc[:, :FIRST_FEATURE].assign(
            attack=np.array(CLASSES)[probabilities.argmax(axis=1)],
            score=-np.log(probabilities[:, 0].clip(1e-30)),
        )

    def detect(self, case: Case) -> list[Incident]:
        return gather(self.score(case.path))
