"""Where `detect` spends its time on one core, and how near each module is to the CPU's limit."""

import argparse
import os
import re
import subprocess
import tempfile
from pathlib import Path

from experiments.program import command, data_file, run, run_json
from experiments.protocols import NSL_TRAIN

SITES, FUNCTIONS = 30, 8

# The count that a module's kernel works through, and the most of it that fits in a cycle of AVX2.
# A row of 128 synapses takes 12 instructions on 4 units. Two units multiply 16 pairs each.
LIMITS = {
    "spiking.0": ("Effective_ACs", 128 / 3),
    "spiking.1": ("Effective_ACs", 128 / 3),
    "rcca": ("Dense", 32),
    "attention": ("Dense", 32),
    "ffn": ("Dense", 32),
    "alerts": ("Effective_ACs", 16),
}


def hottest(folder: Path, *arguments: object) -> str:
    samples = str(folder / "perf.data")
    detect = command("detect", *arguments, "--threads", 1, "-o", os.devnull)
    subprocess.run(["perf", "record", "-q", "-o", samples, *detect], check=True)
    report = ["perf", "report", "-i", samples, "--stdio", "--sort", "symbol"]
    text = subprocess.run(report, capture_output=True, text=True, check=True).stdout
    cells = []
    for share, symbol in re.findall(r"^ +([\d.]+)% +\[.\] (.*)", text, re.MULTILINE)[:FUNCTIONS]:
        name = re.sub(r"neuropulse::|\(anonymous namespace\)::|N_\w+::", "", symbol)
        cells.append(f"`{re.split(r'[ (<]', name)[0]}` {float(share):.0f}")
    return ", ".join(cells)


def print_modules(table: Path, model: Path, gigahertz: float) -> None:
    options = ("-m", model, "--seconds", 0, "--threads", 1, "--engine", "full")
    runs = [run_json("bench", table, *options) for _ in range(3)]
    print(f"\n{runs[0]['simd']} at {gigahertz:.2f} GHz, the full network:\n")
    print("| Module | ns | Operations a cycle | Of the limit of AVX2 |\n|---|---|---|---|")
    for name, module in runs[0]["work"]["modules"].items():
        nanoseconds = 1e9 * min(one["work"]["modules"][name]["seconds"] for one in runs)
        cells = ["", ""]
        if name in LIMITS:
            count, limit = LIMITS[name]
            pace = module[count] / (nanoseconds * gigahertz)
            cells = [f"{pace:.1f}", f"{pace / limit:.0%}"]
        print(f"| `{name}` | {nanoseconds:,.0f} | {' | '.join(cells)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path, help="an NSL-KDD model (default: train one)")
    parser.add_argument("--ghz", type=float, help="the clock (default: as /proc/cpuinfo gives it)")
    arguments = parser.parse_args()
    megahertz = re.findall(r"cpu MHz\s*: ([\d.]+)", Path("/proc/cpuinfo").read_text())
    table = data_file(NSL_TRAIN)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        model = arguments.model or folder / "model"
        if not arguments.model:
            run("train", table, "-o", model)
        print("| Input | The hottest functions, in % of the process |\n|---|---|")
        print(f"| Table | {hottest(folder, *[table] * 8, '-m', model, '--format', 'csv')} |")
        for label, path in {"Zeek log": folder / "conn.log", "Capture": folder / "c.pcap"}.items():
            run("simulate", "traffic", "-o", path, "--sites", SITES, "--seed", 2)
            print(f"| {label} | {hottest(folder, path)} |")
        print_modules(table, model, arguments.ghz or float(megahertz[0]) / 1000)


if __name__ == "__main__":
    main()
