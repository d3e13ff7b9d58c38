"""Saves what a release stores, so that every later release can be tested on it.

Run it once for each release, with that release's program:

    NEUROPULSE_PROGRAM=PATH python -m tests.released.make_fixtures tests/released/VERSION

All of its input is simulated.
"""

import lzma
import shutil
import sys
import tempfile
from pathlib import Path

from experiments.program import run
from experiments.service import Watch
from tests.incidents import scenes
from tests.watch.logs import append, lines

SMALL = """spiking.layers = [32, 32]
attention.population = 8
training.rounds = 4
learning.memory_bytes = 60000
alerts.prototypes = 16
"""
# A state belongs to the absolute path of its log, and this one is the same in any folder.
HERE = Path("/proc/self/cwd")
SLOW_HOST = "192.0.2.77"


def traffic_halves():
    """A scan and a beacon go on over the cut, and a second beacon has not alerted by then."""
    late = [flow | {"ts": flow["ts"] + 570} for flow in scenes.beacon(SLOW_HOST, "203.0.113.77")]
    flows = [*scenes.browsing(), *scenes.scan(start=590), *scenes.beacon(), *late]
    flows.sort(key=lambda flow: flow["ts"])
    cut = sum(flow["ts"] < scenes.START + 602 for flow in flows)
    return lines(flows[:cut]), lines(flows[cut:])


def save_models(work):
    (work / "small.toml").write_text(SMALL)
    small = ("--config", work / "small.toml")
    run("simulate", "ran", "-o", work / "train.csv", "--rows", 20000)
    run("simulate", "ran", "-o", work / "table.csv", "--rows", 600, "--seed", 2)
    run("train", work / "train.csv", "-o", work / "table.model", *small)
    run("simulate", "traffic", "-o", work / "sites.log", "--sites", 12)
    run("train", work / "sites.log", "-o", work / "untaught.model", *small)
    lesson = scenes.write(work / "lesson.log", scenes.browsing(), scenes.guessing())
    taught = ("--as", "worm", "--host", "203.0.113.7", "-o", work / "traffic.model")
    run("learn", lesson, "-m", work / "untaught.model", *taught)
    for model, data in (("table", "table.csv"), ("traffic", "lesson.log")):
        options = ("-m", work / f"{model}.model")
        verdicts = run("detect", work / data, *options, "--format", "csv", "--engine", "full")
        (work / f"{model}.verdicts.csv").write_text(verdicts)
        (work / f"{model}.info.json").write_text(run("info", *options, "--json"))


def save_state(work, name, text, *options):
    """The output takes nothing, so the state also holds undelivered reports."""
    append(work / name, text)
    with Watch(work / "run", "--follow", HERE / name, "-o", "/dev/full", *options, cwd=work) as it:
        it.wait_for_inputs(len(text))
        it.stop(status=1)
        undelivered = [line.partition("undelivered: ")[2] for line in it.messages.splitlines()]
    (work / f"{name}.undelivered").write_text("".join(f"{line}\n" for line in undelivered if line))


def main(target):
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        save_models(work)
        save_state(work, "conn.log", traffic_halves()[0])
        rows = (work / "table.csv").read_text().splitlines(keepends=True)
        save_state(work, "rows.csv", rows[:400], "-m", work / "table.model")
        shutil.copytree(work / "run/state", target / "state")
        patterns = ("t*.model", "table.csv", "*.verdicts.csv", "*.info.json", "*.undelivered")
        for path in (path for pattern in patterns for path in work.glob(pattern)):
            (target / f"{path.name}.xz").write_bytes(lzma.compress(path.read_bytes()))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
