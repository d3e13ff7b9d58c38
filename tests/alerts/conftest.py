import json

import pytest

from tests.alerts import scenes


@pytest.fixture(scope="session")
def day(folder):
    """One attack of each class, beside a laptop's browsing."""
    attacks = (scenes.scan, scenes.flood, scenes.guessing, scenes.beacon, scenes.tunnel)
    return scenes.write(folder / "day.json", scenes.browsing(), *(make() for make in attacks))


@pytest.fixture(scope="session")
def events(cli):
    def detect(*arguments):
        lines = cli("detect", *arguments, "--format", "eve").stdout.splitlines()
        return [json.loads(line) for line in lines]

    return detect


@pytest.fixture(scope="session")
def incidents(events):
    """The sorted classes, each with its suspect, or a flood with its target."""

    def detect(*arguments):
        found = [(event["alert"]["metadata"]["class"][0], event) for event in events(*arguments)]
        return sorted((name, e["dest_ip" if name == "flood" else "src_ip"]) for name, e in found)

    return detect
