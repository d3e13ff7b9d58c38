import contextlib

import pytest

from experiments.service import Watch


@pytest.fixture
def watch(tmp_path):
    """Starts the service. Runs of one name share their output and state."""
    with contextlib.ExitStack() as running:
        yield lambda *options, name="run", **more: running.enter_context(
            Watch(tmp_path / name, *options, **more)
        )


@pytest.fixture
def log(tmp_path):
    (tmp_path / "logs").mkdir()
    return tmp_path / "logs" / "conn.log"
