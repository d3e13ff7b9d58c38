import json
import os
import shutil
import subprocess

import pytest

from experiments.program import MissingDataError, command, data_file, run
from tests.cli import network
from tests.incidents import scenes

QUICK = "spiking.layers = [32, 32]\nattention.population = 8\nattention.width = 16\n"
QUICK += "attention.feed_forward = 32\nencoder.steps = 8\ntraining.rounds = 3\n"


@pytest.fixture(autouse=True)
def own_state_folder(tmp_path_factory, monkeypatch):
    """No test may write to the user's own store."""
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.getbasetemp() / "states"))


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("shared")


@pytest.fixture(scope="session")
def quick(folder):
    """Options for a small network that trains in a moment."""
    (folder / "quick.toml").write_text(QUICK)
    return ("--config", folder / "quick.toml")


@pytest.fixture(scope="session")
def table(folder):
    run("simulate", "ran", "-o", folder / "test.csv", "--rows", 3000, "--seed", 2)
    return folder / "test.csv"


@pytest.fixture(scope="session")
def model(folder, quick):
    run("simulate", "ran", "-o", folder / "train.csv", "--rows", 20000)
    run("train", folder / "train.csv", "-o", folder / "ran.model", *quick)
    return folder / "ran.model"


@pytest.fixture(scope="session")
def first(folder, quick):
    """A model of the made-up network, before any lesson."""
    rows = network.write(folder / "first.csv", web=4000, dns=2000, scan=600, flood=600)
    run("train", rows, "-o", folder / "first.model", *quick)
    return folder / "first.model"


@pytest.fixture(scope="session")
def cli():
    """Runs the program, checks its exit status, and returns the result with text decoded."""

    def call(*arguments, status=0, stdin=b""):
        result = subprocess.run(command(*arguments), input=stdin, capture_output=True, check=False)
        result.stdout, result.stderr = result.stdout.decode(), result.stderr.decode()
        assert result.returncode == status, result.stderr
        assert "Sanitizer" not in result.stderr
        assert "runtime error" not in result.stderr
        return result

    return call


@pytest.fixture(scope="session")
def public():
    """Finds a file of the public data, or skips the test."""

    def find(name):
        try:
            return data_file(name)
        except MissingDataError as error:
            pytest.skip(str(error))

    return find


@pytest.fixture
def open_report(cli, tmp_path):
    """Opens the report of a command. The page may fetch nothing and raise nothing."""
    from playwright.sync_api import sync_playwright

    path, trouble = tmp_path / "report.html", []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(offline=True)
        page.on("request", lambda r: r.url.startswith(path.as_uri()) or trouble.append(r.url))
        page.on("pageerror", trouble.append)
        page.on("console", lambda message: trouble.append(message.text))

        def show(*arguments):
            cli(*arguments, "--report", path)
            page.goto(path.as_uri())
            return page

        yield show
        browser.close()
    assert trouble == []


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


@pytest.fixture(scope="session")
def as_root():
    if os.geteuid() != 0:
        pytest.skip("it needs root")


@pytest.fixture(scope="session")
def flows(cli):
    """The flows of a path or of bytes. Only the given warning may be printed."""

    def read(source, warning=None):
        piped = isinstance(source, bytes)
        result = cli("flows", "-" if piped else source, stdin=source if piped else b"")
        assert warning in result.stderr if warning is not None else result.stderr == ""
        return [json.loads(line) for line in result.stdout.splitlines()]

    return read
