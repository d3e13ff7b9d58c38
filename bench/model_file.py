"""Reads a model file and encodes records, from docs/model-file.md and docs/model.md alone."""

import json
import tomllib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

FULL_RATE = 1 << 16
FIRST_INSIDE, INSIDE_LEVELS = 33, 4096
LAYERS = ("spiking.", "rcca.", "attention.", "ffn.", "head.", "bypass.")
Reals = NDArray[np.float64]


def signed_log(x: Reals) -> Reals:
    return np.asarray(np.copysign(np.log(1 + np.abs(x)), x))


class ModelFile:
    def __init__(self, path: Path) -> None:
        with safe_open(path, "numpy") as file:
            metadata = file.metadata()
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        self.settings = tomllib.loads(metadata["settings"])
        self.columns = json.loads(metadata["columns"])
        self.classes = json.loads(metadata["classes"])
        self.encoder = {name: tensors[name] for name in tensors if name.startswith("encoder.")}
        self.weights = {name: tensors[name] for name in tensors if name.startswith(LAYERS)}

    def number_intensities(self, feature: int, cells: Sequence[str]) -> Reals:
        x = np.array([cell or "nan" for cell in cells], np.float32).astype(np.float64)
        knots = self.encoder[f"encoder.{feature}.knots"].astype(np.float64)
        log, (low, high) = signed_log(x), signed_log(knots[[0, -1]])
        position = np.clip((log - low) / (high - low), 0, 1) if high > low else 1.0 * (x > knots[0])
        if len(knots) >= 3:
            position = (position + np.interp(x, knots, np.linspace(0, 1, len(knots)))) / 2
        level = np.floor(position * (INSIDE_LEVELS - 1) + 0.5)
        fields = np.arange(self.settings["encoder"]["neurons"])
        place = (level / (INSIDE_LEVELS - 1) * fields[-1])[:, None]
        near = np.abs(np.floor(place + 0.5) - fields) <= 1
        distances = np.stack([low - log, log - high], 1)
        levels = np.minimum(np.floor(32 * (1 - 1 / (1 + np.abs(distances)))), 31)
        parts = [
            np.where(near, np.exp(-(((place - fields) / 0.6) ** 2) / 2), 0),
            np.where(distances > 0, 0.25 + 0.75 * (levels + 1) / 32, 0),
        ]
        is_inside = (distances.max(1) <= 0)[:, None]
        code = (FIRST_INSIDE + level)[:, None]
        if len(cuts := self.encoder[f"encoder.{feature}.cuts"]):
            parts.append(is_inside & (np.searchsorted(cuts, code, "right") == range(len(cuts) + 1)))
        return np.where(np.isnan(x)[:, None], 0, np.hstack(parts))

    def category_intensities(self, feature: int, cells: Sequence[str]) -> Reals:
        neuron = {name: 1 + i for i, name in enumerate(self.columns[feature]["categories"])}
        intensities = np.zeros((len(cells), 1 + len(neuron)))
        for row, cell in enumerate(cells):
            intensities[row, neuron.get(cell.casefold(), 0)] = 1 if cell else 0
        return intensities

    def spikes(self, records: Sequence[Sequence[str]]) -> NDArray[np.float32]:
        """Regular spikes, [steps, records, neurons], for cells in the order of the columns."""
        steps = np.arange(self.settings["encoder"]["steps"] + 1)[:, None, None]
        trains = []
        for feature, column in enumerate(self.columns):
            encode = self.category_intensities if column["categorical"] else self.number_intensities
            intensities = encode(feature, [record[feature] for record in records])
            rates = np.round(-np.expm1(-intensities) * FULL_RATE).astype(np.int64)
            phases = (27146 * feature + 40503 * (np.arange(rates.shape[1]) + 1)) % FULL_RATE
            trains.append(np.diff((steps * rates + phases) // FULL_RATE, axis=0).astype(np.float32))
        return np.concatenate(trains, axis=2)
