"""Which model `learn` and `calibrate` start from, and what they may replace."""

import json
import signal
import subprocess
from contextlib import ExitStack

import pytest

from experiments.program import ROOT, command
from tests.cli.network import write
from tests.incidents import scenes


@pytest.fixture
def lessons(cli):
    def files(model):
        info = json.loads(cli("info", "-m", model, "--json").stdout)
        return [lesson["files"][0] for lesson in info["lessons"]]

    return files


@pytest.fixture
def site(cli, first, tmp_path):
    """A model of tables with one lesson."""
    cli("learn", write(tmp_path / "a.csv", tunnel=20), "-m", first, "-o", tmp_path / "site")
    return tmp_path / "site"


@pytest.fixture
def start():
    """Starts the program, which then waits for its standard input."""
    with ExitStack() as stack:

        def begin(*arguments):
            pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
            process = stack.enter_context(subprocess.Popen(command(*arguments), **pipes))
            stack.callback(process.kill)
            return process

        yield begin


def test_both_commands_go_on_from_their_output(cli, site, lessons, tmp_path):
    (tmp_path / "link").symlink_to(site)
    result = cli("learn", write(tmp_path / "b.csv", beacon=20), "-o", tmp_path / "link")
    assert f"going on from {tmp_path / 'link'}" in result.stderr
    result = cli("calibrate", write(tmp_path / "quiet.csv", web=1000), "-o", site)
    assert f"going on from {site}" in result.stderr
    assert lessons(site) == ["a.csv", "b.csv"]


@pytest.mark.parametrize("verb", ["learn", "calibrate"])
def test_nothing_else_is_overwritten_even_by_force(cli, first, site, day, tmp_path, verb):
    rows, notes, cut = write(tmp_path / "b.csv", web=1000), tmp_path / "notes", tmp_path / "cut"
    notes.write_text("not a model")
    cut.write_bytes(site.read_bytes()[:-1])
    for arguments, output, cause in [
        ([day], notes, "It is not overwritten"),
        ([rows, "-m", first], cut, "It is not overwritten"),
        ([day], site, "is a model of tables, and"),
        ([day, "-m", ROOT / "models" / "traffic.model"], site, "would put one of traffic"),
        ([rows, "-m", first], site, "would lose its lesson 1"),
    ]:
        before = output.read_bytes()
        assert cause in cli(verb, *arguments, "-o", output, "--force", status=1).stderr
        assert output.read_bytes() == before
    assert not list(tmp_path.glob(".*"))


def test_an_output_that_loses_nothing_is_replaced(cli, first, site, lessons, tmp_path):
    cli("learn", tmp_path / "a.csv", "-m", first, "-o", site)
    rows, older, empty = write(tmp_path / "b.csv", beacon=20), tmp_path / "old", tmp_path / "empty"
    older.write_bytes(site.read_bytes())
    empty.touch()
    for output in (older, empty):
        cli("learn", rows, "-m", site, "-o", output)
        assert lessons(output) == ["a.csv", "b.csv"]


def test_train_says_that_it_replaces_lessons(cli, first, site, quick):
    arguments = ("train", first.with_suffix(".csv"), "-o", site, *quick)
    assert "has lessons" in cli(*arguments).stderr
    assert "has lessons" not in cli(*arguments).stderr


@pytest.mark.heavy
def test_runs_at_once_take_turns_on_a_file_that_does_not_exist_yet(cli, start, lessons, tmp_path):
    model = tmp_path / "site"
    quiet = scenes.write(tmp_path / "quiet", scenes.browsing())
    guesses = scenes.write(tmp_path / "guesses", scenes.guessing())
    holder = start("learn", "-", "--as", "benign", "-o", model)
    # It reads its input under the lock, and this is more than a pipe holds.
    holder.stdin.write(quiet.read_text())
    holder.stdin.flush()
    others = [
        start("learn", guesses, "--as", "bruteforce", "-o", model),
        start("calibrate", quiet, "-o", model),
    ]
    for other in others:
        assert "waiting for another run" in other.stderr.readline()
    holder.stdin.close()
    assert [process.wait() for process in (holder, *others)] == [0, 0, 0]
    assert lessons(model) == ["-", "guesses"]
    assert sorted(tmp_path.iterdir()) == [guesses, quiet, model]


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_a_run_that_is_ended_holds_up_no_other(cli, start, tmp_path, ending):
    quiet = scenes.write(tmp_path / "quiet", scenes.browsing())
    holder = start("calibrate", "-", "-o", tmp_path / "site")
    holder.stdin.write(quiet.read_text())
    holder.stdin.flush()
    holder.send_signal(ending)
    holder.wait()
    assert bool(list(tmp_path.glob(".*"))) == (ending == signal.SIGKILL)
    cli("calibrate", quiet, "-o", tmp_path / "site")
    assert not list(tmp_path.glob(".*"))
