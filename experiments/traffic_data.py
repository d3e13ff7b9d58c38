"""Simulated sites and labelled logs, as several experiments need them."""

from functools import cache
from pathlib import Path

from experiments.manifest import Row, rows_of
from experiments.program import data_file, run


def labelled_log(name: str) -> Path:
    return data_file(f"traffic/labelled/{name}")


def simulate_site(log: Path, seed: int) -> set[tuple[str, str]]:
    """Writes a site's log. Its attacks are named by class and suspect, or a flood by its target."""
    run("simulate", "traffic", "-o", log, "--seed", seed)
    rows = [line.split("\t") for line in log.read_text().splitlines() if line[0] != "#"]
    return {(row[-1], row[4 if row[-1] == "flood" else 2]) for row in rows if row[-1] != "benign"}


@cache
def flows_of(path: Path) -> list[Row]:
    return rows_of("flows", path)
