"""Speed on one core beside five peers, as ratios from one run."""

import argparse
import csv
import os
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

from bench import peers
from bench.model_file import ModelFile
from bench.tables import Tables
from experiments.program import run, run_json
from experiments.protocols import NSL_TEST, NSL_TRAIN, PROTOCOLS, UNSW, read_lines, write_lines

Timers = dict[str, Callable[[], float]]

SECONDS = 1.0
TRAINING_ROUNDS = 6
LOG_SITES = 60
RATIOS = [
    ("Engine", "XGBoost"),
    ("Engine", "LightGBM"),
    ("`detect`", "XGBoost"),
    ("Full network", "ONNX Runtime"),
    ("Full network", "PyTorch"),
    ("Full network", "SpikingJelly"),
    ("`train`", "PyTorch training"),
    ("Zeek log to incidents", "XGBoost"),
]


def distinct(lines: list[str], features: slice) -> list[str]:
    return list({tuple(line.split(",")[features]): line for line in lines}.values())


def nsl_rows() -> list[str]:
    return distinct(read_lines(NSL_TRAIN) + read_lines(NSL_TEST), slice(41))


def unsw_rows() -> list[str]:
    return distinct(read_lines(UNSW), slice(1, -2))  # The header is one of them.


# The protocol whose training rows the models get, and the rows to score.
DATA_SETS = {"nsl-kdd": ("nsl-official", nsl_rows), "unsw-nb15": ("unsw-grouped", unsw_rows)}


def process_speed(records: int, *arguments: object) -> float:
    """From start to exit."""
    start = time.perf_counter()
    run(*arguments, "--threads", 1)
    return records / (time.perf_counter() - start)


def bench(table: Path, model: Path, engine: str) -> Any:
    return run_json(
        "bench", table, "-m", model, "--seconds", SECONDS, "--threads", 1, "--engine", engine
    )


def training_timer(training: Path, folder: Path) -> Callable[[], float]:
    config, model = folder / "short.toml", folder / "short.model"
    config.write_text(f"training.rounds = {TRAINING_ROUNDS}\n")
    arguments = ("train", training, "-o", model, "--config", config)
    run(*arguments)
    return partial(
        process_speed, run_json("info", "-m", model)["training"]["records_seen"], *arguments
    )


def log_timer(folder: Path) -> Callable[[], float]:
    log = folder / "conn.log"
    run("simulate", "traffic", "-o", log, "--sites", LOG_SITES, "--seed", 2)
    flows = sum(not line.startswith("#") for line in log.read_text().splitlines())
    return partial(process_speed, flows, "detect", log)


def check_agreement(name: str, peer: peers.Peer, classes: list[str], ours: list[str]) -> None:
    logits = np.concatenate([peer.predict(batch) for batch in peer.batches(256)])
    same = sum(a == classes[b] for a, b in zip(ours, logits.argmax(1), strict=False))
    print(f"{name} gives the float engine's class for {same} of {len(logits)} records.")
    if same < 0.995 * len(logits):
        raise SystemExit("That is not the same network, so its speed would mean nothing.")


def at_best_batch(name: str, peer: peers.Peer, swept: dict[str, float]) -> Callable[[], float]:
    speeds = {size: max(peer.speed(size, 0.25) for _ in range(2)) for size in peer.batch_sizes}
    print(f"{name} by batch size:", {size: round(speed) for size, speed in speeds.items()})
    best = max(speeds, key=lambda size: speeds[size])
    swept[name] = speeds[best]
    # The trees' time depends on the record, so they go through all. LightGBM would take too long.
    return partial(peer.speed, best, 0 if name == "XGBoost" else SECONDS)


def print_speeds(timers: Timers, turns: int, swept: dict[str, float]) -> None:
    speeds = defaultdict(list)
    for _ in range(turns):
        for name, timer in timers.items():
            speeds[name].append(timer())
    # Other work on the machine only ever slows a run, so each side's best run is its truest.
    print(
        "\n| Ours | Records/s | Against | Records/s | Ratio | Median ratio |"
        + "\n|---"
        + "|---" * 5
        + "|"
    )
    for ours, other in RATIOS:
        if (a := speeds[ours]) and (b := speeds[other]):
            typical = median(x / y for x, y in zip(a, b, strict=True))
            theirs = max(*b, swept.get(other, 0))
            print(
                f"| {ours} | {max(a):,.0f} | {other} | {theirs:,.0f}",
                f"| {max(a) / theirs:.2f} | {typical:.2f} |",
            )


def print_single_records(results: dict[str, list[Any]], others: dict[str, peers.Peer]) -> None:
    runs = {
        name: [[r["p50_seconds"], r["p99_seconds"]] for r in own] for name, own in results.items()
    }
    runs |= {name: [peer.latency() for _ in range(3)] for name, peer in others.items()}
    times = {name: np.median(own, axis=0) for name, own in runs.items()}
    print("\n| One record | p50, us | p99, us | ONNX Runtime's p99 over it |\n|---|---|---|---|")
    for name, (p50, p99) in times.items():
        print(
            f"| {name} | {1e6 * p50:.1f} | {1e6 * p99:.1f} | {times['ONNX Runtime'][1] / p99:.1f} |"
        )
    for name, own in results.items():
        estimates = own[0]["energy_estimate"]["hardware"]
        cells = ", ".join(
            f"{one['name']} {1e9 * one['joules_per_record']:.1f}" for one in estimates
        )
        print(f"\n{name}, estimated nJ a record: {cells}\n{own[0]['work']['per_record']}")


def measure(name: str, folder: Path, turns: int) -> None:
    protocol, all_rows = DATA_SETS[name]
    split = PROTOCOLS[protocol](folder)
    training = split.train
    table, path = write_lines(folder / "rows.csv", all_rows()), folder / "model"
    run("train", training, "-o", path)
    tables, model = Tables(path), ModelFile(path)
    training_rows, rows = tables.read(training), tables.read(table)
    print(f"\n## {name}: {len(rows.cells):,} distinct rows\n")

    for label, file in {"all of them": table, "the protocol's test rows": split.test}.items():
        result = bench(file, path, "fast")
        shares = {one["steps"]: round(one["share"], 3) for one in result["work"]["exits"]}
        print(
            f"Exits by step for {label}: {shares}, at {result['records_per_second']:,.0f} records/s"
        )

    networks, torch_training = peers.networks(model, rows, folder)
    output = run("detect", table, "-m", path, "--format", "csv", "--engine", "float")
    ours = [row["class"] for row in csv.DictReader(output.splitlines())]
    for runtime, peer in networks.items():
        check_agreement(runtime, peer, model.classes, ours)
    others = peers.forests(training_rows, rows) | networks
    results: dict[str, list[Any]] = {"Engine": [], "Full network": []}

    def engine(label: str, kind: str) -> float:
        results[label].append(bench(table, path, kind))
        return float(results[label][-1]["records_per_second"])

    cores = os.sched_getaffinity(0)
    train, log = training_timer(training, folder), log_timer(folder) if name == "nsl-kdd" else None
    os.sched_setaffinity(0, [min(cores)])
    swept: dict[str, float] = {}
    best = {label: at_best_batch(label, peer, swept) for label, peer in others.items()}
    detect = ("detect", table, "-m", path, "--format", "csv", "-o", folder / "verdicts.csv")
    # Each ratio's two sides run close together, so that a slow spell of the machine hits both.
    timers: Timers = {
        "Engine": partial(engine, "Engine", "fast"),
        "XGBoost": best.pop("XGBoost"),
        "`detect`": partial(process_speed, len(rows.cells), *detect),
        **({"Zeek log to incidents": log} if log else {}),
        "Full network": partial(engine, "Full network", "full"),
        **dict(reversed(best.items())),
        "PyTorch training": partial(
            torch_training.speed, torch_training.batch_sizes[0], 2 * SECONDS
        ),
        "`train`": train,
    }
    print_speeds(timers, turns, swept)
    print_single_records(results, others)
    os.sched_setaffinity(0, cores)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", nargs="+", choices=DATA_SETS, default=list(DATA_SETS))
    parser.add_argument("--turns", type=int, default=4)
    arguments = parser.parse_args()
    for name in arguments.data:
        with tempfile.TemporaryDirectory() as folder:
            measure(name, Path(folder), arguments.turns)


if __name__ == "__main__":
    main()
