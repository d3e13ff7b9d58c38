import tomllib
from functools import partial

import pandas as pd
import pytest

from neuropulse import NeuroPulseClassifier
from tests.cli import network
from tests.conftest import QUICK


@pytest.fixture(scope="session")
def small():
    return partial(NeuroPulseClassifier, settings=tomllib.loads(QUICK), n_jobs=1)


@pytest.fixture(scope="session")
def rows(folder):
    """X and y of the made-up network, as pandas reads them."""

    def make(name="rows", **counts):
        X = pd.read_csv(network.write(folder / f"{name}.csv", **counts))
        return X, X.pop("label")

    return make


@pytest.fixture(scope="session")
def known(rows):
    return rows("known", web=2000, dns=1000, scan=400, flood=400)


@pytest.fixture(scope="session")
def fitted(small, known):
    return small().fit(*known)
