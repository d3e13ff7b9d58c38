"""The C++ library. Reports come as the JSON of the command line, and 0 threads is all cores."""

import enum
from collections.abc import Sequence
from os import PathLike
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

_Path: TypeAlias = str | PathLike[str]
_Floats: TypeAlias = NDArray[np.float32]
# Classes, scores and alerts.
_Verdicts: TypeAlias = tuple[NDArray[np.uint16], _Floats, NDArray[np.bool_]]
# The name, the cells, the words that they stand for if any, and whether it is declared nominal.
_Column: TypeAlias = tuple[str, NDArray[np.float64], list[str], bool]

VERSION: str

class Error(ValueError): ...

class Engine(enum.Enum):
    fast = 0
    full = 1
    float = 2

class TensorKind(enum.Enum):
    weights = 0
    hebbian = 1
    fisher = 2
    path = 3

class Model:
    @staticmethod
    def load(path: _Path, /) -> Model: ...
    @staticmethod
    def built_in() -> Model: ...
    def save(self, path: _Path, /) -> None: ...
    def info(self) -> str: ...
    @property
    def is_traffic(self) -> bool: ...

class Source:
    @staticmethod
    def of_files(paths: Sequence[_Path], label: str, benign: str, decimal: str, /) -> Source: ...
    @staticmethod
    def of_cells(
        cells: _Floats, names: list[str], words: list[list[str]], nominal: list[bool], /
    ) -> Source: ...
    def set_labels(
        self, labels: _Floats, name: str, classes: list[str], benign: str, /
    ) -> None: ...

def read_table(source: Source, keep: list[str], /) -> tuple[list[_Column], _Column | None]: ...
def label_key(label: str, /) -> str: ...
def train(
    source: Source,
    preset: str,
    settings: str,
    ignore: list[str],
    numeric: list[str],
    categorical: list[str],
    seed: int,
    threads: int,
    /,
) -> tuple[Model, list[str], NDArray[np.float64]]: ...
def learn(
    model: Model,
    source: Source,
    method: str,
    strength: float | None,
    force: bool,
    seed: int,
    threads: int,
    /,
) -> tuple[Model | None, str]: ...
def calibrate(
    model: Model, source: Source, false_alarms: float | None, force: bool, threads: int, /
) -> tuple[Model | None, str]: ...
def predict(
    model: Model, source: Source, engine: Engine, threads: int, /
) -> tuple[_Verdicts, _Floats]: ...
def explain(
    model: Model, source: Source, engine: Engine, threads: int, /
) -> list[tuple[int, str, str, str, str]]: ...
def evaluate(
    model: Model, source: Source, engine: Engine, threads: int, report: _Path | None, /
) -> str: ...
def spikes(model: Model, source: Source, /) -> dict[str, NDArray[np.uint8]]: ...
def rates(model: Model, source: Source, /) -> dict[str, _Floats]: ...
def attention_weights(model: Model, source: Source, /) -> dict[str, _Floats]: ...
def attention_inputs(model: Model, source: Source, /) -> dict[str, _Floats]: ...
def operations(
    model: Model, source: Source, with_exits: bool, /
) -> dict[str, NDArray[np.float64]]: ...
def tensors(model: Model, kind: TensorKind, /) -> dict[str, _Floats]: ...
def hardware() -> list[tuple[str, float, float, float, float]]: ...
def site_model(state: str, /) -> Model: ...
def find_incidents(
    model: Model,
    source: Source,
    allow: list[str],
    intel: list[str],
    home: list[str],
    memory: int | None,
    state: str,
    with_flows: bool,
    engine: Engine,
    threads: int,
    /,
) -> tuple[list[dict[str, Any]], list[str], _Verdicts]: ...
def hunt(
    source: Source,
    model: Model | None,
    home: list[str],
    memory: int | None,
    state: str,
    host: str,
    top: int | None,
    engine: Engine,
    threads: int,
    /,
) -> list[str]: ...
def flows(source: Source, with_events: bool, /) -> list[str]: ...
