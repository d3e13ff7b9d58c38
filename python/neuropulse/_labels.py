"""Python's labels, of any type, and the names that a model has for them."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import assert_all_finite, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from neuropulse import _core

BENIGN_KEYS = ("normal", "benign", "0")


def check_labels(y: Any, rows: int) -> NDArray[Any]:
    if y is None:
        raise ValueError("NeuroPulseClassifier requires y to be passed, but the target y is None")
    labels: NDArray[Any] = column_or_1d(y, warn=True)
    assert_all_finite(labels, input_name="y")
    check_classification_targets(labels)
    if len(labels) != rows:
        raise ValueError(f"X has {rows} rows, and y has {len(labels)}")
    return labels


def key_of(label: object) -> str:
    return _core.label_key(str(label))


def places_by_key(classes: NDArray[Any]) -> dict[str, int]:
    places: dict[str, int] = {}
    for place, label in enumerate(classes):
        if (other := places.setdefault(key_of(label), place)) != place:
            raise ValueError(
                f"the labels {str(classes[other])!r} and {str(label)!r} are one class to a model; "
                "spell them alike, or tell them further apart"
            )
    return places


def find_benign(classes: NDArray[Any], asked: object) -> int | None:
    """Its place among the classes, or None if neither the user nor a name says which it is."""
    places = places_by_key(classes)
    if asked is None:
        found = [places[key] for key in BENIGN_KEYS if key in places]
        return found[0] if len(found) == 1 else None
    if key_of(asked) not in places:
        raise ValueError(f"benign={asked!r} is not among the classes {classes.tolist()}")
    return places[key_of(asked)]


def require_benign_rows(y: Any, classes: NDArray[Any], asked: object) -> None:
    """A model's benign class is fixed when it is first trained."""
    place = find_benign(classes, asked)
    if place is not None and classes[place] not in np.asarray(y):
        raise ValueError(f"the first call needs rows of the benign class {classes[place]}")


def new_labels(labels: NDArray[Any], classes: NDArray[Any], benign: object) -> NDArray[Any]:
    """Those that are no other spelling of a known class, by the rules of `learn`."""
    known = set(places_by_key(classes))
    if benign is not None:
        known.update(BENIGN_KEYS if key_of(benign) in BENIGN_KEYS else BENIGN_KEYS[:2])
    return labels.compress([key_of(label) not in known for label in labels])


def labels_of(names: Sequence[str]) -> NDArray[Any]:
    """Whole numbers or truth values if all names are, as pandas would read them from a file."""
    if all(re.fullmatch(r"(0|-?[1-9][0-9]{0,17})(\.0)?", name) for name in names):
        return np.array([int(name.removesuffix(".0")) for name in names])
    if all(name.casefold() in ("true", "false") for name in names):
        return np.array([name.casefold() == "true" for name in names])
    return np.array(names, object)
