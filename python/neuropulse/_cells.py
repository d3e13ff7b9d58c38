"""From arrays and frames to the library's cells."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.utils import check_array

from neuropulse import _core


@dataclass(frozen=True)
class Cells:
    values: NDArray[np.float32]  # Numbers, or indices into the column's words.
    words: list[list[str]]
    nominal: list[bool]

    def source(self, names: list[str]) -> _core.Source:
        return _core.Source.of_cells(self.values, names, self.words, self.nominal)


def as_table(X: Any) -> Any:
    """A frame, or an array of two dimensions. Either has rows and columns."""
    if isinstance(X, pd.DataFrame) and not X.empty:
        return X
    # NumPy would turn the numbers of a list into text, if it also had text.
    has_text = isinstance(X, list | tuple) and np.asarray(X).dtype.kind == "U"
    return check_array(X, dtype=object if has_text else None, ensure_all_finite=False)


def _fill_words(indices: NDArray[Any], words: Any, out: NDArray[np.float32]) -> list[str]:
    out[:] = indices
    out[indices < 0] = np.nan
    return [word.decode() if isinstance(word, bytes) else str(word) for word in words]


def _fill(column: Any, is_categorical: bool, out: NDArray[np.float32]) -> list[str]:
    """Returns the column's words."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return _fill_words(column.array.codes, column.array.categories, out)
    if is_categorical and column.dtype.kind in "iuf":  # A long code would not fit a float.
        indices, words = pd.factorize(column)
        return _fill_words(indices, words, out)
    if column.dtype.kind == "c":
        raise ValueError("Complex data not supported")
    if column.dtype.kind == "m":
        column = column / np.timedelta64(1, "s")
    if column.dtype.kind in "biuf":
        is_plain = isinstance(column.dtype, np.dtype)
        out[:] = column if is_plain else column.to_numpy(np.float32, na_value=np.nan)
        return []
    values = np.asarray(column)
    if column.dtype == object and not is_categorical:
        kind = pd.api.types.infer_dtype(values)
        # A cell that is neither text nor a number raises TypeError here.
        if kind.startswith("mixed") and not any(isinstance(cell, str) for cell in values):
            kind = "floating"
        if kind in ("floating", "integer", "boolean", "decimal"):
            out[:] = np.where(pd.isna(values), np.nan, values)
            return []
    indices, words = pd.factorize(values)
    return _fill_words(indices, words, out)


def cells_of(table: Any, positions: Sequence[int], categorical: Sequence[bool]) -> Cells:
    """Takes the columns at these rising positions, from what `as_table` gave."""
    count = len(positions)
    is_whole = count == table.shape[1] and not any(categorical)
    is_array = isinstance(table, np.ndarray)
    with np.errstate(over="ignore"):  # A file's huge number is infinite too.
        if is_array and table.dtype.kind in "biuf" and is_whole:
            return Cells(np.require(table, np.float32, "A"), [[]] * count, [False] * count)
        everything = list(table.T) if is_array else [column for _, column in table.items()]
        columns = [everything[position] for position in positions]
        values = np.empty((count, len(table)), np.float32)
        words = list(map(_fill, columns, categorical, values))
    return Cells(values.T, words, [isinstance(c.dtype, pd.CategoricalDtype) for c in columns])
