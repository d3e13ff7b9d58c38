"""A table as numbers for the peers, with the features and classes of a model of ours."""

import csv
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from experiments.program import run_json
from experiments.tasks import NSL_FAMILY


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
