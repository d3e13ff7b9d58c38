import json

import pytest


@pytest.fixture(scope="session")
def flows(cli):
    """The flows of a path or of bytes. Only the given warning may be printed."""

    def read(source, warning=None):
        piped = isinstance(source, bytes)
        result = cli("flows", "-" if piped else source, stdin=source if piped else b"")
        assert warning in result.stderr if warning is not None else result.stderr == ""
        return [json.loads(line) for line in result.stdout.splitlines()]

    return read
