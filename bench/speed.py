"""Speed on NSL-KDD beside the PyTorch twin and ONNX Runtime, as ratios from one run."""

import argparse
import csv
import os
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import numpy as np

from bench.model_file import ModelFile
from bench.peers import Peers
from experiments.program import data_file, run, run_json
from experiments.protocols import NSL_TEST, NSL_TRAIN, read_lines

BATCH_SIZES = (1, 8, 16, 32, 64, 128, 256, 1024)
PEER_RECORDS = 2048
SECONDS = 3
RATIOS = [
    ("Engine", "ONNX Runtime"),
    ("`detect`", "ONNX Runtime"),
    ("`train`", "PyTorch training"),
    ("Engine, 2 threads", "Engine"),
    ("`detect`, 2 threads", "`detect`"),
    ("`train`, 2 threads", "`train`"),
]


def seconds_to_run(*arguments: object) -> float:
    start = time.perf_counter()
    run(*arguments)
    return time.perf_counter() - start


def our_timers(model: Path, folder: Path, threads: int) -> dict[str, Callable[[], float]]:
    """`detect` and `train` are whole processes, from start to exit."""
    train, test = data_file(NSL_TRAIN), data_file(NSL_TEST)
    rows = len(read_lines(NSL_TRAIN))
    config, short = folder / "short.toml", folder / "short.model"
    config.write_text("training.rounds = 3\n")

    def engine() -> float:
        result = run_json("bench", test, "-m", model, "--seconds", SECONDS, "--threads", threads)
        return float(result["records_per_second"])

    def detect() -> float:
        return rows / seconds_to_run(
            "detect", train, "-m", model, "--format", "csv", "--threads", threads
        )

    def training() -> float:
        seconds = seconds_to_run(
            "train", train, "-o", short, "--config", config, "--threads", threads
        )
        return float(run_json("info", "-m", short)["training"]["records_seen"] / seconds)

    suffix = f", {threads} threads" if threads > 1 else ""
    return {f"Engine{suffix}": engine, f"`detect`{suffix}": detect, f"`train`{suffix}": training}


def check_agreement(peers: Peers, model: ModelFile, path: Path, batch: int) -> None:
    output = run("detect", data_file(NSL_TEST), "-m", path, "--format", "csv")
    ours = [row["class"] for row in csv.DictReader(output.splitlines())][:PEER_RECORDS]
    parts = np.split(peers.spikes, PEER_RECORDS // batch, axis=1)
    logits = np.concatenate([peers.onnx(np.ascontiguousarray(part)) for part in parts])
    same = sum(a == model.classes[b] for a, b in zip(ours, logits.argmax(1), strict=True))
    print(f"ONNX Runtime gives our class for {same} of {PEER_RECORDS} records.")
    if same < 0.995 * PEER_RECORDS:
        raise SystemExit("The twin is not the same network, so its speed would mean nothing.")


def measure(path: Path, folder: Path, repeats: int) -> dict[str, list[float]]:
    model = ModelFile(path)
    records = [line.split(",") for line in read_lines(NSL_TEST)[:PEER_RECORDS]]
    peers = Peers(model, model.spikes(records), folder)
    by_batch = {batch: peers.onnx_speed(batch, 1) for batch in BATCH_SIZES}
    print("ONNX Runtime by batch size:", {batch: round(by_batch[batch]) for batch in by_batch})
    best = max(by_batch, key=lambda batch: by_batch[batch])
    check_agreement(peers, model, path, best)

    one_core = {
        "ONNX Runtime": lambda: peers.onnx_speed(best, SECONDS),
        "PyTorch training": lambda: peers.training_speed(2 * SECONDS),
        **our_timers(path, folder, 1),
    }
    cores = sorted(os.sched_getaffinity(0))
    speeds = defaultdict(list)
    for _ in range(repeats):  # In turns, so that a slow spell of the machine hits all alike.
        for count, timers in ((1, one_core), (2, our_timers(path, folder, 2))):
            os.sched_setaffinity(0, cores[:count])
            for name, timer in timers.items():
                speeds[name].append(timer())
    return speeds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path, help="an NSL-KDD model (default: train one)")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path = arguments.model or Path(folder) / "nsl.model"
        if not arguments.model:
            run("train", data_file(NSL_TRAIN), "-o", path)
        speeds = measure(path, Path(folder), arguments.repeats)

    median = {name: statistics.median(values) for name, values in speeds.items()}
    print("\n| Ours | Records/s | Against | Records/s | Ratio |\n|---|---|---|---|---|")
    for ours, other in RATIOS:
        a, b = median[ours], median[other]
        print(f"| {ours} | {a:,.0f} | {other} | {b:,.0f} | {a / b:.2f} |")


if __name__ == "__main__":
    main()
