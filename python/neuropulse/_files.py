"""Captures, flow logs and tables, read as the command line reads them."""

import json
import os
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from neuropulse import _core
from neuropulse._labels import labels_of
from neuropulse._options import EngineName, Path, as_list, engine_of, one_of, threads_of

Paths: TypeAlias = Path | Sequence[Path]
DecimalMark: TypeAlias = Literal["point", "comma"] | None
Records: TypeAlias = list[dict[str, Any]]

EPOCH = datetime.fromtimestamp(0, UTC)


def _source(path: Paths, decimal: DecimalMark, label: str = "", benign: str = "") -> _core.Source:
    if not (paths := as_list(path)):
        raise ValueError("there are no files to read")
    mark = "" if decimal is None else one_of("decimal", decimal, ("point", "comma"))
    return _core.Source.of_files(paths, label, benign, mark)


def _verdicts(model: _core.Model, verdicts: Sequence[NDArray[Any]]) -> Records:
    classes = json.loads(model.info())["classes"]
    rows = zip(*(column.tolist() for column in verdicts), strict=True)
    return [
        {"row": row, "class": classes[class_id], "score": score, "alert": alert}
        for row, (class_id, score, alert) in enumerate(rows, 1)
    ]


def flows(path: Paths, *, events: bool = False, decimal: DecimalMark = None) -> Records:
    """A record for each flow of captures or flow logs, with the fields of Zeek's conn.log.

    With `events`, a flow comes after a record for each of its lookups, handshakes and requests.
    Those have a `_path`: dns, ssl, http or dhcp.
    """
    return [json.loads(line) for line in _core.flows(_source(path, decimal), bool(events))]


def detect(
    path: Paths,
    model: Path | None = None,
    *,
    each_flow: bool = False,
    allow: Sequence[str] = (),
    intel: Paths = (),
    home: Sequence[str] = (),
    memory: int | None = None,
    state: Path | None = None,
    decimal: DecimalMark = None,
    engine: EngineName = "fast",
    n_jobs: int | None = None,
) -> Records:
    """A record for each incident in captures or flow logs.

    `model` is a model file, and None is the built-in one. With `each_flow`, or with a model of
    tables, each flow or row has a record, with its `class`, `score` and `alert`. `allow` has
    rules of the allow-list, `intel` files of indicators, and `home` the site's own networks.
    `memory` is the bytes that the tables of hosts may grow to. With the folder `state`, a run goes
    on from the earlier ones.
    """
    if model is not None:
        loaded = _core.Model.load(os.fspath(model))
    else:
        loaded = _core.Model.built_in() if state is None else _core.site_model(os.fspath(state))
    source, run = _source(path, decimal), (engine_of(engine), threads_of(n_jobs))
    if not loaded.is_traffic:
        if allow:
            raise _core.Error("the allow-list is for traffic, and this model scores tables")
        if as_list(intel) or home or memory is not None or state is not None:
            raise _core.Error(
                "intel, home, memory and state are for traffic, and this model scores tables"
            )
        return _verdicts(loaded, _core.predict(loaded, source, *run)[0])
    site = (as_list(home), memory, "" if state is None else os.fspath(state))
    incidents, lines, verdicts = _core.find_incidents(
        loaded, source, as_list(allow), as_list(intel), *site, bool(each_flow), *run
    )
    if each_flow:
        pairs = zip(_verdicts(loaded, verdicts), lines, strict=True)
        return [verdict | json.loads(line) for verdict, line in pairs]
    for incident in incidents:
        for key in ("first_seen", "last_seen"):
            incident[key] = EPOCH + timedelta(microseconds=incident[key])
    return incidents


def hunt(
    path: Paths | None = None,
    model: Path | None = None,
    *,
    state: Path | None = None,
    home: Sequence[str] = (),
    host: str | None = None,
    top: int | None = None,
    memory: int | None = None,
    decimal: DecimalMark = None,
    engine: EngineName = "fast",
    n_jobs: int | None = None,
) -> Records:
    """A record for each relation in captures or flow logs, or in a store, by falling score.

    The store in the folder `state` is only read, and files go on from it. `host` is an address or
    a DHCP name, for all relations of that host. `top` is the most records to give. The other
    parameters are those of `detect`.
    """
    if top is not None and top < 1:
        raise ValueError("top must be at least 1")
    source = _core.Source.of_files([], "", "", "") if path is None else _source(path, decimal)
    loaded = None if model is None else _core.Model.load(os.fspath(model))
    site = (as_list(home), memory, "" if state is None else os.fspath(state))
    run = (engine_of(engine), threads_of(n_jobs))
    lines = _core.hunt(source, loaded, *site, "" if host is None else str(host), top, *run)
    relations: Records = [json.loads(line) for line in lines]
    for relation in relations:
        for key in ("first_seen", "last_seen"):
            relation[key] = EPOCH + timedelta(seconds=relation[key])
    return relations


def _series(name: str, cells: NDArray[np.float64], words: list[str], nominal: bool) -> pd.Series:
    if not words:
        return pd.Series(cells, name=name)
    indices = np.nan_to_num(cells, nan=-1).astype(np.int64)
    column = pd.Series(pd.Categorical.from_codes(indices, words), name=name)
    return column if nominal else column.astype(column.cat.categories.dtype)


def read_table(
    path: Paths,
    *,
    label: str | None = None,
    benign: str | None = None,
    keep: Sequence[str] = (),
    decimal: DecimalMark = None,
) -> tuple[pd.DataFrame, pd.Series | None]:
    """X and y from CSV, TSV or ARFF files. y is None if there is no label column.

    Columns whose names mark them as identifiers or as copies of the label are left out, unless
    they are in `keep`. NSL-KDD's own files get their column names, and five classes.
    """
    source = _source(path, decimal, label or "", "" if benign is None else str(benign))
    columns, labels = _core.read_table(source, as_list(keep))
    X = pd.DataFrame({column[0]: _series(*column) for column in columns})
    if labels is None:
        return X, None
    name, cells, classes, _ = labels
    present, indices = np.unique(cells.astype(np.int64), return_inverse=True)
    return X, pd.Series(labels_of([classes[i] for i in present])[indices], name=name)
