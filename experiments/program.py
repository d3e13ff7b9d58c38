"""Finds the program and the public data, and runs the program."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = Path(os.environ.get("NEUROPULSE_PROGRAM", ROOT / "build" / "neuropulse"))
DATA = Path(os.environ.get("NEUROPULSE_DATA", ROOT.parent / "shared" / "data"))


class MissingDataError(Exception):
    """A public data set is not in the data folder."""


def data_file(name: str) -> Path:
    path = DATA / name
    if not path.exists():
        raise MissingDataError(f"{name} is not under NEUROPULSE_DATA; see docs/results.md")
    return path


def command(*arguments: object) -> list[str]:
    return [str(PROGRAM), *map(str, arguments)]


def run(*arguments: object) -> str:
    """Returns the program's standard output."""
    result = subprocess.run(command(*arguments), capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise RuntimeError(result.stderr.strip())
    return result.stdout


def run_json(*arguments: object) -> Any:
    return json.loads(run(*arguments, "--json"))
