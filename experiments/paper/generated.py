"""Made-up tables with a few of the public ones' columns, for the quick mode."""

from pathlib import Path

import numpy as np
import pandas as pd

from experiments.paper.transfer import MAPPING, NSL, UNSW
from experiments.protocols import Split
from experiments.tasks import Source, by_label

CLASSES = {NSL: ["normal", "dos", "probe", "r2l", "u2r"], UNSW: ["Normal", "DoS", "Exploits"]}


def table(side: int, rows: int, seed: int) -> pd.DataFrame:
    """Half of the rows are benign. Each class has its own sizes, which overlap with others'."""
    generator, classes = np.random.default_rng(seed), CLASSES[side]
    labels = generator.integers(1, len(classes), rows) * generator.integers(2, size=rows)
    columns = {}
    for i, shared in enumerate(MAPPING.values()):
        if shared.categories is None:
            sizes = generator.lognormal(2 + labels * (1 + i) % len(classes), 0.8)
            columns[shared.columns[side]] = np.round(sizes)
        else:
            words = [word for own in shared.categories.values() for word in own[side].split()]
            columns[shared.columns[side]] = generator.choice(words, rows)
    return pd.DataFrame(columns).assign(label=np.array(classes)[labels])


def split(side: int, seed: int, folder: Path) -> Split:
    table(side, 1000, seed).to_csv(folder / "train.csv", index=False)
    table(side, 400, seed + 100).to_csv(folder / "test.csv", index=False)
    return Split(folder / "train.csv", folder / "test.csv")


def tasks() -> Source:
    header, *lines = table(NSL, 10_000, 0).to_csv(index=False).splitlines()
    return by_label(header, lines, "label", "normal")
