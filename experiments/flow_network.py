"""The recipe of the network that judges flows: simulated sites and the public recordings."""

from dataclasses import dataclass
from pathlib import Path

from experiments.manifest import Case, cases, rows_of, write_rows
from experiments.program import run

SITES = 600
SITES_IN_EACH_BACKGROUND = 3
SETTINGS = "[training]\nrounds = 60\npatience = 60\n"
# Real C2 is left to the network that judges relations.
LEARNED = ("benign", "scan", "flood", "bruteforce", "tunnel")


@dataclass(frozen=True)
class TrainingLog:
    path: Path
    network: str = ""  # Of the recording that is in it.
    is_private: bool = False


def write_training_logs(folder: Path, seed: int) -> list[TrainingLog]:
    simulated = folder / "simulated.log"
    run("simulate", "traffic", "-o", simulated, "--sites", SITES, "--seed", seed)
    logs = [TrainingLog(simulated)]
    for number, case in enumerate(cases(), start=1):
        if case.attack in LEARNED:
            path = folder / f"{case.recording}.log"
            write_labelled(case, path, 1000 * number + seed)
            logs.append(TrainingLog(path, case.network, not case.is_permissive))
    return logs


def write_labelled(case: Case, path: Path, seed: int) -> None:
    """A harmless recording gets simulated attacks. Around a real attack, nothing is labelled."""
    if case.attack == "benign":
        options = ("--sites", SITES_IN_EACH_BACKGROUND, "--seed", seed)
        run("simulate", "traffic", "-o", path, "--background", case.path, *options)
    else:
        label = {"label": case.attack}
        rows = rows_of("flows", case.path)
        write_rows(path, (row | label if case.has(row) else row for row in rows))


def train(logs: list[TrainingLog], model: Path, seed: int, *options: object) -> None:
    """The threshold stays at its default, so no recording is needed to calibrate it."""
    settings = model.with_suffix(".toml")
    settings.write_text(SETTINGS)
    files = [log.path for log in logs if not log.is_private]
    private = [f"--private={log.path}" for log in logs if log.is_private]
    run("train", *files, *private, "--config", settings, "--seed", seed, "-o", model, *options)
