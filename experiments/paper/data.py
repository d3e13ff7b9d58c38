"""Reads each protocol's rows once, for all methods."""

import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd

import neuropulse
from experiments.paper import generated
from experiments.paper.measure.problem import Problem
from experiments.paper.transfer import NSL, UNSW, transfer
from experiments.program import MissingDataError, run
from experiments.protocols import PROTOCOLS, Split
from experiments.tasks import Source, variants_50

TRANSFER_ROWS = 20_000


def simulated_ran(train_rows: int, test_rows: int, seed: int, folder: Path) -> Split:
    run("simulate", "ran", "-o", folder / "train.csv", "--rows", train_rows, "--seed", seed)
    run("simulate", "ran", "-o", folder / "test.csv", "--rows", test_rows, "--seed", seed + 1)
    return Split(folder / "train.csv", folder / "test.csv")


def read(make: Callable[[Path], Split]) -> Problem:
    with tempfile.TemporaryDirectory() as folder:
        split = make(Path(folder))
        (train, y), (test, truth) = (
            neuropulse.read_table(path, label=split.label) for path in (split.train, split.test)
        )
    if y is None or truth is None:
        raise SystemExit(f"{split.train} and {split.test} must both have labels")
    is_attack = {c: str(c).casefold() not in ("normal", "benign", "0") for c in y.unique()}
    classes = pd.Index(sorted(is_attack, key=lambda label: (is_attack[label], label)))
    train = train.drop(columns=list(split.ignored), errors="ignore")
    labels, test_labels = classes.get_indexer(y), classes.get_indexer(truth)
    if test_labels.min() < 0:
        raise SystemExit(f"{split.test} has a class that {split.train} lacks")
    return Problem(train, labels, test[train.columns], test_labels, list(map(str, classes)))


def load(quick: bool) -> dict[str, Problem | Source]:
    """Only `unsw-official` may be missing."""
    splits = PROTOCOLS | {"simulated-ran": partial(simulated_ran, 50_000, 20_000, 1)}
    if quick:
        splits = {
            "nsl-official": partial(generated.split, NSL, 1),
            "nsl-pooled": partial(generated.split, NSL, 2),
            "unsw-grouped": partial(generated.split, UNSW, 3),
            "jamming": partial(generated.split, UNSW, 4),
            "simulated-ran": partial(simulated_ran, 6000, 1000, 1),
        }
    problems = {}
    for name, make in splits.items():
        try:
            problems[name] = read(make)
        except MissingDataError as error:
            if name != "unsw-official":
                raise
            print(f"`{name}` is not run: {error}", file=sys.stderr)
    nsl, unsw = problems["nsl-official"], problems["unsw-grouped"]
    return {
        **problems,
        "unsw-to-nsl": transfer(unsw, nsl, UNSW, TRANSFER_ROWS),
        "nsl-to-unsw": transfer(nsl, unsw, NSL, TRANSFER_ROWS),
        "variants-50": generated.tasks() if quick else variants_50(),
    }
