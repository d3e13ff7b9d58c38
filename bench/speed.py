"""Speed on NSL-KDD beside the PyTorch twin and ONNX Runtime, as ratios from one run."""

import argparse
import csv
import os
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import median

import numpy as np

from bench.model_file import ModelFile
from bench.peers import Peers
from experiments.program import data_file, run, run_json
from experiments.protocols import NSL_TEST, NSL_TRAIN, read_lines, write_lines

BATCH_SIZES = (1, 8, 16, 32, 64, 128, 256, 1024)
PEER_RECORDS = 2048
TRAINING_ROWS = 30_000
SECONDS = 1.5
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
    part = write_lines(folder / "part.txt", read_lines(NSL_TRAIN)[:TRAINING_ROWS])
    config, short = folder / "short.toml", folder / "short.model"
    config.write_text("training.rounds = 3\n")

    def engine() -> float:
        result = run_json("bench", test, "-m", model, "--seconds", SECONDS, "--threads", threads)
        return float(result["records_per_second"])

    def detect() -> float:
        options = ("--format", "csv", "-o", folder / "verdicts.csv", "--threads", threads)
        return rows / seconds_to_run("detect", train, "-m", model, *options)

    def training() -> float:
        seconds = seconds_to_run(
            "train", part, "-o", short, "--config", config, "--threads", threads
        )
        return float(run_json("info", "-m", short)["training"]["records_seen"] / seconds)

    return {"engine": engine, "detect": detect, "train": training}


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
    by_batch = {batch: max(peers.onnx_speed(batch, 0.5) for _ in range(4)) for batch in BATCH_SIZES}
    print("ONNX Runtime by batch size:", {batch: round(by_batch[batch]) for batch in by_batch})
    best = max(by_batch, key=lambda batch: by_batch[batch])
    check_agreement(peers, model, path, best)

    one, two = our_timers(path, folder, 1), our_timers(path, folder, 2)
    # Each ratio's two sides run close together, so that a slow spell of the machine hits both.
    timers: list[tuple[str, int, Callable[[], float]]] = [
        ("PyTorch training", 1, lambda: peers.training_speed(2 * SECONDS)),
        ("`train`", 1, one["train"]),
        ("`train`, 2 threads", 2, two["train"]),
        ("Engine, 2 threads", 2, two["engine"]),
        ("Engine", 1, one["engine"]),
        ("ONNX Runtime", 1, lambda: peers.onnx_speed(best, SECONDS)),
        ("`detect`", 1, one["detect"]),
        ("`detect`, 2 threads", 2, two["detect"]),
    ]
    cores = sorted(os.sched_getaffinity(0))
    speeds = defaultdict(list)
    for _ in range(repeats):
        for name, count, timer in timers:
            os.sched_setaffinity(0, cores[:count])
            speeds[name].append(timer())
    speeds["ONNX Runtime"].append(by_batch[best])  # The sweep counts for its best run too.
    return speeds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path, help="an NSL-KDD model (default: train one)")
    parser.add_argument("--repeats", type=int, default=11)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path = arguments.model or Path(folder) / "nsl.model"
        if not arguments.model:
            run("train", data_file(NSL_TRAIN), "-o", path)
        speeds = measure(path, Path(folder), arguments.repeats)

    # Other work on the machine only ever slows a run, so each side's best run is its truest.
    print("\n| Ours | Best records/s | Against | Best records/s | Ratio | Median ratio |")
    print("|---" * 6 + "|")
    for ours, other in RATIOS:
        a, b = speeds[ours], speeds[other]
        typical = median(x / y for x, y in zip(a, b, strict=False))
        print(
            f"| {ours} | {max(a):,.0f} | {other} | {max(b):,.0f}",
            f"| {max(a) / max(b):.2f} | {typical:.2f} |",
        )


if __name__ == "__main__":
    main()
