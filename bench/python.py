"""Python's `predict` on a frame against the engine in `bench`, on one thread, from one run."""

import csv
import tempfile
import time
from pathlib import Path

import neuropulse
from experiments.program import run, run_json
from experiments.protocols import PROTOCOLS

TURNS = 7


def measure(protocol: str, folder: Path) -> None:
    table, path = PROTOCOLS[protocol](folder).train, folder / "model"
    run("train", table, "-o", path)
    model = neuropulse.NeuroPulseClassifier.load(path, n_jobs=1)
    X, _ = neuropulse.read_table(table)
    verdicts = csv.DictReader(run("detect", table, "-m", path, "--format", "csv").splitlines())
    same = sum(model.predict(X) == [verdict["class"] for verdict in verdicts])
    speeds: dict[str, list[float]] = {"engine": [], "predict": [], "predict_proba": []}
    for _ in range(TURNS):
        result = run_json("bench", table, "-m", path, "--seconds", 0, "--threads", 1)
        speeds["engine"].append(result["records_per_second"])
        for method in ("predict", "predict_proba"):
            start = time.perf_counter()
            getattr(model, method)(X)
            speeds[method].append(len(X) / (time.perf_counter() - start))
    engine, *ours = map(max, speeds.values())
    cells = " | ".join(f"{100 * speed / engine:.0f}" for speed in ours)
    print(f"| `{protocol}` | {same:,} of {len(X):,} | {engine:,.0f} | {cells} |")


def main() -> None:
    print("| Training rows of | Same class | Engine, records/s | `predict` % | `predict_proba` % |")
    print("|---" * 5 + "|")
    for protocol in ("nsl-official", "unsw-grouped"):
        with tempfile.TemporaryDirectory() as folder:
            measure(protocol, Path(folder))


if __name__ == "__main__":
    main()
