"""One sequence of tasks, by the protocol of `experiments.continual`."""

from pathlib import Path
from typing import Any

from experiments.continual import Recipe, run_sequence
from experiments.paper.measure.problem import kept


def measure(folder: Path, problem: str, method: str, settings: str, seed: int) -> dict[str, Any]:
    return run_sequence(kept(folder, problem), Recipe(method, settings=settings), seed)
