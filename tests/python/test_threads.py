"""Long calls leave Python free, and stop on Ctrl-C."""

import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import neuropulse

pytestmark = pytest.mark.heavy

ENDLESS = {"training.rounds": 10_000, "training.patience": 10_000}


@pytest.mark.parametrize("name", ["fit", "predict", "detect"])
def test_another_thread_runs_and_its_ctrl_c_ends_the_call(name, small, known, cli, tmp_path):
    """Each call would take many minutes, and the timer runs only if the GIL is free."""
    if name == "fit":
        call, arguments = small(settings=ENDLESS, n_jobs=2).fit, known
    elif name == "predict":
        slow = small(settings={"training.rounds": 1, "encoder.steps": 64}, engine="float", n_jobs=2)
        slow.fit([[0], [1]], [0, 1])
        call, arguments = slow.predict, [np.broadcast_to(np.float32(1), (100_000_000, 1))]
    else:
        cli("simulate", "traffic", "-o", tmp_path / "conn.log")
        call, arguments = neuropulse.detect, [[tmp_path / "conn.log"] * 100_000]
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job starts without it.
    threading.Timer(1, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        call(*arguments)


def test_threads_can_share_a_model(fitted, known):
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(fitted.predict_proba, [known[0]] * 12))
    np.testing.assert_array_equal(results, [fitted.predict_proba(known[0])] * 12)


def test_a_worker_of_a_search_keeps_to_its_share_of_the_cores(small, fitted, known, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    np.testing.assert_equal(small(n_jobs=None).fit(*known).weights(), fitted.weights())
