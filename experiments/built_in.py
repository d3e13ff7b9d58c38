"""Rebuilds the built-in model, from simulated traffic and the public recordings."""

import argparse
import tempfile
from dataclasses import dataclass
from pathlib import Path

from experiments.program import ROOT, MissingDataError, run
from experiments.traffic_data import (
    CALIBRATION_LOGS,
    Recording,
    flows_of,
    labelled_log,
    recordings,
    write_flows,
)

SITES = 600
SITES_IN_EACH_BACKGROUND = 5
SETTINGS = "[training]\npatience = 22\n"


@dataclass(frozen=True)
class TrainingLog:
    path: Path
    network: str = ""  # Of the recording that is in it.
    is_private: bool = False


def write_training_logs(folder: Path, seed: int) -> list[TrainingLog]:
    simulated = folder / "simulated.log"
    run("simulate", "traffic", "-o", simulated, "--sites", SITES, "--seed", seed)
    logs = [TrainingLog(simulated)]
    for number, recording in enumerate(recordings(), start=1):
        path = folder / f"{number}.log"
        write_labelled(recording, path, 1000 * number + seed)
        logs.append(TrainingLog(path, recording.network, not recording.is_permissive))
    return logs


def write_labelled(recording: Recording, path: Path, seed: int) -> None:
    """A harmless recording gets simulated attacks. Around a real attack, nothing is labelled."""
    if recording.attack:
        label = {"label": recording.attack}
        write_flows(path, (f | label if recording.has(f) else f for f in flows_of(recording.path)))
    else:
        options = ("--sites", SITES_IN_EACH_BACKGROUND, "--seed", seed)
        run("simulate", "traffic", "-o", path, "--background", recording.path, *options)


def train(logs: list[TrainingLog], model: Path, seed: int, *options: object) -> None:
    settings = model.with_suffix(".toml")
    settings.write_text(SETTINGS)
    files = [log.path for log in logs if not log.is_private]
    private = [f"--private={log.path}" for log in logs if log.is_private]
    run("train", *files, *private, "--config", settings, "--seed", seed, "-o", model, *options)
    # An experiment reports what a threshold costs, so it must not stop at one that hides attacks.
    update = ("-m", model, "-o", model, "--force")
    run("calibrate", *map(labelled_log, CALIBRATION_LOGS), *update, *options)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, default=ROOT / "models" / "traffic.model")
    output = parser.parse_args().output
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder) / "model"
        try:
            train(write_training_logs(Path(folder), seed=1), model, seed=1)
        except MissingDataError as error:
            raise SystemExit(str(error)) from None
        output.write_bytes(model.read_bytes())
    print(run("info", "-m", output).partition("\nLabel")[0])


if __name__ == "__main__":
    main()
