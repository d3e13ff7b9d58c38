"""The time that each trained model takes, on one thread, in turns within one run."""

import platform
import re
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import torch

from experiments.paper.measure.problem import kept
from experiments.program import run_json
from neuropulse import NeuroPulseClassifier

TURNS = 3


def seconds_for(model: Any, records: Any) -> float:
    start = time.perf_counter()
    model.predict_proba(records)
    return time.perf_counter() - start


def in_engine(model: NeuroPulseClassifier, rows: Any) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as name:
        table, path = Path(name) / "rows.csv", Path(name) / "model"
        rows.to_csv(table, index=False)
        model.save(path)
        bench = ("bench", table, "-m", path, "--seconds", 0, "--threads", 1)
        result, whole = run_json(*bench), run_json(*bench, "--engine", "full")
    modules = {name: module["seconds"] for name, module in whole["work"]["modules"].items()}
    return {"single": result["p50_seconds"], "modules": modules}


def turn(model: Any, rows: Any, seconds: float) -> dict[str, Any]:
    """The batch is as large as fits in about `seconds`."""
    seconds_for(model, rows[:256])
    batch = rows[: max(256, int(256 * seconds / seconds_for(model, rows[:256])))]
    result: dict[str, Any] = {"batch": seconds_for(model, batch) / len(batch)}
    if isinstance(model, NeuroPulseClassifier):
        return result | in_engine(model, batch)
    return result | {"single": np.median([seconds_for(model, rows[i : i + 1]) for i in range(200)])}


def measure(folder: Path, models: dict[str, str], seconds: float) -> dict[str, Any]:
    """Other work on the machine only ever slows a turn, so each figure is the best of them."""
    torch.set_num_threads(1)
    loaded = {method: kept(folder, name) for method, name in models.items()}
    turns = [
        {m: turn(model, rows, seconds) for m, (model, rows) in loaded.items()} for _ in range(TURNS)
    ]
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    simd = torch.backends.cpu.get_cpu_capability()
    return {"processor": f"{processor[1] if processor else platform.machine()} ({simd})"} | {
        method: min((one[method] for one in turns), key=lambda result: result["single"])
        | {"batch": min(one[method]["batch"] for one in turns)}
        for method in models
    }
