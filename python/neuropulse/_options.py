"""From Python's arguments to the library's."""

import json
import numbers
import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal, TypeAlias

import numpy as np
from sklearn.utils import check_random_state

from neuropulse import _core

Path: TypeAlias = str | os.PathLike[str]
EngineName: TypeAlias = Literal["fast", "full", "float"]

MOST_THREADS = 1024


def one_of(name: str, value: object, choices: Iterable[str]) -> str:
    allowed = list(choices)
    if not isinstance(value, str) or value not in allowed:
        raise ValueError(f"{name} must be one of {', '.join(allowed)}, not {value!r}")
    return value


def as_list(items: Any) -> list[Any]:
    """A lone name or number stands for a list of one."""
    if items is None:
        return []
    return [items] if isinstance(items, str | os.PathLike | numbers.Integral) else list(items)


def column_names(columns: Any, names: list[str]) -> list[str]:
    """From names or positions."""
    for column in (items := as_list(columns)):
        is_position = isinstance(column, int | np.integer) and not isinstance(column, bool)
        if not (isinstance(column, str) or (is_position and -len(names) <= column < len(names))):
            raise ValueError(f"{column!r} is not a name, or a position among {len(names)} columns")
    return [column if isinstance(column, str) else names[column] for column in items]


def engine_of(name: str) -> _core.Engine:
    return _core.Engine[one_of("engine", name, _core.Engine.__members__)]


def threads_of(n_jobs: int | None) -> int:
    if n_jobs is None:  # joblib sets this in its workers, so that they do not fight for the cores.
        share = os.environ.get("OMP_NUM_THREADS", "")
        return min(int(share), MOST_THREADS) if share.isdecimal() else 0
    if not isinstance(n_jobs, int | np.integer) or n_jobs == 0 or n_jobs > MOST_THREADS:
        raise ValueError(f"n_jobs must be None, negative, or 1 to {MOST_THREADS}, not {n_jobs!r}")
    return int(n_jobs if n_jobs > 0 else max(len(os.sched_getaffinity(0)) + 1 + n_jobs, 1))


def seed_of(random_state: int | np.random.RandomState | None) -> int:
    if isinstance(random_state, int | np.integer) and 0 <= random_state < 2**64:
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31))


def _lines(settings: Mapping[str, Any], prefix: str) -> Iterator[str]:
    for key, value in settings.items():
        if isinstance(value, Mapping):
            yield from _lines(value, f"{prefix}{key}.")
        else:
            path = ".".join(map(json.dumps, f"{prefix}{key}".split(".")))
            yield f"{path} = {json.dumps(np.asarray(value).tolist(), default=str)}"


def toml_of(settings: Mapping[str, Any] | None) -> str:
    """Keys may be dotted or nested. JSON writes numbers, truth values and lists as TOML does."""
    if not isinstance(settings, Mapping | None):
        raise TypeError("settings must be a dictionary, such as {'spiking.layers': [64, 64]}")
    return "\n".join(_lines(settings or {}, ""))
