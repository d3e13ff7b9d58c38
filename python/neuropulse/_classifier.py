"""The scikit-learn estimator."""

import json
import tomllib
import warnings
from collections.abc import Mapping, Sequence
from typing import Any, Literal, Self, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.extmath import softmax
from sklearn.utils.multiclass import unique_labels
from sklearn.utils.validation import check_is_fitted, validate_data

from neuropulse import _core
from neuropulse._cells import as_table, cells_of
from neuropulse._inspection import Inspection
from neuropulse._labels import (
    check_labels,
    find_benign,
    key_of,
    labels_of,
    new_labels,
    places_by_key,
    require_benign_rows,
)
from neuropulse._options import (
    EngineName,
    Path,
    column_names,
    engine_of,
    one_of,
    seed_of,
    threads_of,
    toml_of,
)

Columns: TypeAlias = Sequence[str | int] | None


class ForgettingError(_core.Error):
    """A lesson or a threshold was refused, and the model is as it was. `report` has the figures."""

    report: dict[str, Any]


def _accepted(model: _core.Model | None, text: str) -> tuple[_core.Model, dict[str, Any]]:
    report = json.loads(text)
    if model is None:
        error = ForgettingError("; ".join([*report["objections"], "force=True keeps it"]))
        error.report = report
        raise error
    return model, report


class NeuroPulseClassifier(Inspection, ClassifierMixin, BaseEstimator):
    """Adaptive spiking layers and sparse attention, which go on learning without forgetting.

    X is an array or a frame, of numbers, text or categories. Any value may be missing.

    Parameters
    ----------
    preset : "edge" or "paper"
    settings : dict or None
        Keys that replace the preset's, such as ``{"ablation.no_rcca": True}``.
    benign : label or None
        The harmless class. None takes the one that is called normal, benign or 0.
    ignore, numeric, categorical : lists of column names or positions, or None
        Columns to leave out, or to use as numbers or as categories whatever they look like.
    method : "hsc+replay", "replay", "hsc", "ewc", "si" or "finetune"
        How `partial_fit` keeps what was learned.
    strength : float or None
        Lambda of that method's penalty. None is the method's own.
    force : bool
        Keeps a lesson or a threshold even if it costs an earlier class too much, and lets a
        lesson make a class whose name looks like a mistake.
    engine : "fast", "full" or "float"
        Integers with early exits, integers without, or the network as it was trained.
    n_jobs : int or None
        Threads. None is OMP_NUM_THREADS, or all cores. Only training depends on their number.
    random_state : int, RandomState or None

    Attributes
    ----------
    classes_ : the labels, sorted
    benign_ : the harmless label, or None if it is not known
    left_out_ : for each column that `fit` did not use, the reason
    history_ : a frame with the losses and the validation accuracy of each round of `fit`
    lesson_ : the report of the last `partial_fit`, as `learn --json` gives it
    """

    def __init__(
        self,
        preset: Literal["edge", "paper"] = "edge",
        *,
        settings: Mapping[str, Any] | None = None,
        benign: object = None,
        ignore: Columns = None,
        numeric: Columns = None,
        categorical: Columns = None,
        method: str = "hsc+replay",
        strength: float | None = None,
        force: bool = False,
        engine: EngineName = "fast",
        n_jobs: int | None = None,
        random_state: int | np.random.RandomState | None = 1,
    ) -> None:
        self.preset = preset
        self.settings = settings
        self.benign = benign
        self.ignore = ignore
        self.numeric = numeric
        self.categorical = categorical
        self.method = method
        self.strength = strength
        self.force = force
        self.engine = engine
        self.n_jobs = n_jobs
        self.random_state = random_state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_fitted")

    def fit(self, X: Any, y: ArrayLike) -> Self:
        """Trains a new model, as `neuropulse train` does."""
        self._run_options()
        table = as_table(X)
        labels = check_labels(y, len(table))
        classes, indices, counts = np.unique(labels, return_inverse=True, return_counts=True)
        if len(classes) == 1:
            raise ValueError("y has one class, and training needs two")
        benign = find_benign(classes, self.benign)
        # Until the training has succeeded, an earlier model must keep its own columns.
        seen = BaseEstimator()
        validate_data(seen, X, skip_check_array=True)
        is_named = hasattr(seen, "feature_names_in_")
        names = [str(X.columns[i]) if is_named else f"x{i}" for i in range(table.shape[1])]
        ignore, numeric, categorical = (
            column_names(columns, names)
            for columns in (self.ignore, self.numeric, self.categorical)
        )
        cells = cells_of(table, range(len(names)), [name in categorical for name in names])
        if not is_named:  # Whoever made a matrix of numbers has chosen its columns.
            numbers = {name for name, words in zip(names, cells.words, strict=True) if not words}
            numeric += numbers.difference(categorical)
        source = cells.source(names)
        label = getattr(y, "name", None)
        source.set_labels(
            indices.astype(np.float32),
            label if isinstance(label, str) and label else "label",
            list(map(str, classes)),
            str(classes[counts.argmax() if benign is None else benign]),
        )
        model, reasons, history = _core.train(
            source,
            one_of("preset", self.preset, ("edge", "paper")),
            toml_of(self.settings),
            ignore,
            numeric,
            categorical,
            seed_of(self.random_state),
            threads_of(self.n_jobs),
        )

        validate_data(self, X, skip_check_array=True)
        self._adopt(model, classes)
        self._positions: list[int] | None = [i for i, reason in enumerate(reasons) if not reason]
        self.benign_ = None if benign is None else classes[benign]
        self.left_out_ = {name: why for name, why in zip(names, reasons, strict=True) if why}
        self.history_ = pd.DataFrame(
            history,
            pd.RangeIndex(1, len(history) + 1, name="round"),
            ["training_loss", "validation_brier", "validation_accuracy"],
        )
        self.lesson_: dict[str, Any] | None = None
        self._settings = toml_of(self.settings)
        if unasked := [f"{c!r} ({why})" for c, why in self.left_out_.items() if why != "ignored"]:
            advice = "name one in `numeric` or `categorical` to use it, or in `ignore`"
            warnings.warn(f"columns were left out: {', '.join(unasked)}; {advice}", stacklevel=2)
        return self

    def partial_fit(self, X: Any, y: ArrayLike, classes: ArrayLike | None = None) -> Self:
        """Teaches the rows as `neuropulse learn` does. The first call is `fit`.

        Any call may bring new classes and categories, so `classes` is optional. Those in it get a
        column in `predict_proba` before they have rows. Raises `ForgettingError`.
        """
        announced = [] if classes is None else [np.unique(np.asarray(classes))]
        if not self.__sklearn_is_fitted__():
            for own in announced:
                require_benign_rows(y, own, self.benign)
            self.fit(X, y)
            self._adopt(self._fitted, self._classes_with(announced))
            return self
        if toml_of(self.settings) != self._settings:
            raise ValueError(
                "a model keeps the settings that it was trained with; to change them, fit"
            )
        model, source, taught = self._labelled(X, y)
        everything = self._classes_with([taught, *announced])
        seed, threads = seed_of(self.random_state), threads_of(self.n_jobs)
        learned, report = _accepted(
            *_core.learn(model, source, self.method, self.strength, bool(self.force), seed, threads)
        )
        self._adopt(learned, everything)
        self.lesson_ = report
        for warning in report["warnings"]:
            warnings.warn(warning, stacklevel=2)
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """The most probable class of each row."""
        (ids, _, _), _ = _core.predict(*self._model_and_source(X), *self._run_options())
        return self.classes_[self._places].take(ids)

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """[rows, `classes_`]"""
        (ids, _, _), logits = _core.predict(*self._model_and_source(X), *self._run_options())
        probabilities = np.zeros((len(ids), len(self.classes_)))
        known = logits.reshape(len(ids), -1).astype(np.float64)
        probabilities[:, self._places] = softmax(known, copy=False)
        return probabilities

    def detect(self, X: Any) -> pd.DataFrame:
        """The `class`, `score` and `alert` of each row. A benign class can have an alert."""
        self._need_benign()
        (ids, scores, alerts), _ = _core.predict(*self._model_and_source(X), *self._run_options())
        columns = {"class": self.classes_[self._places].take(ids), "score": scores, "alert": alerts}
        return pd.DataFrame(columns, X.index if isinstance(X, pd.DataFrame) else None)

    def explain(self, X: Any) -> pd.DataFrame:
        """The reasons for each alert, the strongest first. `row` is a position in X."""
        self._need_benign()
        reasons = _core.explain(*self._model_and_source(X), *self._run_options())
        return pd.DataFrame(reasons, columns=["row", "feature", "value", "usual", "typical"])

    def evaluate(self, X: Any, y: ArrayLike, report: Path | None = None) -> dict[str, Any]:
        """What `neuropulse eval --json` gives. `report` also gets its HTML page."""
        self._need_benign()
        model, source, _ = self._labelled(X, y)
        return dict(json.loads(_core.evaluate(model, source, *self._run_options(), report)))

    def calibrate(self, X: Any, false_alarms: float | None = None) -> Self:
        """Sets the alert threshold from benign rows, for that share of false alarms.

        Raises `ForgettingError` if that threshold hides known attacks.
        """
        self._need_benign()
        model, source = self._model_and_source(X)
        self._fitted, report = _accepted(
            *_core.calibrate(model, source, false_alarms, bool(self.force), threads_of(self.n_jobs))
        )
        for warning in report["objections"] + report["warnings"]:
            warnings.warn(warning, stacklevel=2)
        return self

    def info(self) -> dict[str, Any]:
        """What `neuropulse info --json` gives."""
        return dict(json.loads(self._model().info()))

    def save(self, path: Path) -> None:
        """Writes a model file for the command line. An array's columns are called x0, x1..."""
        self._need_benign()
        self._fitted.save(path)

    @classmethod
    def load(cls, path: Path, **parameters: Any) -> Self:
        """Reads a model file. It finds a frame's columns by name, as the command line does."""
        model = _core.Model.load(path)
        if model.is_traffic:
            raise _core.Error(f"{path}: this model scores traffic, so give it to neuropulse.detect")
        info = json.loads(model.info())
        labels = labels_of(info["classes"])
        stored = {"settings": tomllib.loads(info["settings"]), "benign": labels.tolist()[0]}
        self = cls(**(stored | parameters))
        self._adopt(model, np.sort(labels))
        self._positions = None
        self._settings = toml_of(stored["settings"])
        self.benign_, self.lesson_ = labels[0], None
        self.n_features_in_ = len(self._names)
        self.feature_names_in_ = np.array(self._names, object)
        return self

    def _adopt(self, model: _core.Model, classes: NDArray[Any]) -> None:
        info, places = json.loads(model.info()), places_by_key(classes)
        self._places = [places[key_of(name)] for name in info["classes"]]
        self._names = [column["name"] for column in info["columns"]]
        self._categorical = {c["name"] for c in info["columns"] if c["type"] == "categorical"}
        self._fitted = model
        self.classes_ = classes

    def _classes_with(self, groups: list[NDArray[Any]]) -> NDArray[Any]:
        classes = self.classes_
        for labels in groups:
            if len(new := new_labels(labels, classes, self.benign_)):
                classes = unique_labels(classes, new)
        places_by_key(classes)
        return classes

    def _run_options(self) -> tuple[_core.Engine, int]:
        return engine_of(self.engine), threads_of(self.n_jobs)

    def _need_benign(self) -> None:
        check_is_fitted(self)
        if self.benign_ is None:
            raise ValueError("alerts need to know the harmless class; set `benign`, and fit again")

    def _model(self) -> _core.Model:
        check_is_fitted(self)
        return self._fitted

    def _model_and_source(self, X: Any) -> tuple[_core.Model, _core.Source]:
        model, table = self._model(), as_table(X)
        positions, names = self._positions, self._names
        if positions is not None:
            validate_data(self, X, reset=False, skip_check_array=True)
        elif (given := list(getattr(X, "columns", []))) and isinstance(given[0], str):
            # The library can also match other spellings, and it names what is missing.
            wanted = set(names if set(names) <= set(given) else given)
            positions = [i for i, name in enumerate(given) if name in wanted]
            names = [str(given[i]) for i in positions]
        elif table.shape[1] == len(names):
            positions = list(range(len(names)))
        else:
            raise ValueError(f"X has {table.shape[1]} features, but the model has {len(names)}")
        categorical = [name in self._categorical for name in names]
        return model, cells_of(table, positions, categorical).source(names)

    def _labelled(self, X: Any, y: ArrayLike) -> tuple[_core.Model, _core.Source, NDArray[Any]]:
        model, source = self._model_and_source(X)
        classes, indices = np.unique(check_labels(y, len(as_table(X))), return_inverse=True)
        # With no name, the library also takes the usual ones for the benign class.
        benign = str(self.classes_[self._places[0]]) if self.benign_ is None else ""
        source.set_labels(indices.astype(np.float32), "y", list(map(str, classes)), benign)
        return model, source, classes
