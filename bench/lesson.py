"""The time that a lesson of 1,500 NSL-KDD rows takes on one core, and what it does to the file."""

import argparse
import os
import tempfile
import time
from pathlib import Path
from statistics import median

from experiments.program import data_file, run
from experiments.protocols import NSL_TEST, NSL_TRAIN, read_lines, write_lines

ROWS = 1500


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path, help="an NSL-KDD model (default: train one)")
    arguments = parser.parse_args()
    lines = read_lines(NSL_TEST)
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder) / "model"
        if arguments.model:
            model.write_bytes(arguments.model.read_bytes())
        else:
            run("train", data_file(NSL_TRAIN), "-o", model)
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
        sizes, seconds = [model.stat().st_size], []
        for first in range(0, len(lines) - ROWS, ROWS):
            rows = write_lines(Path(folder) / "lesson.txt", lines[first : first + ROWS])
            start = time.perf_counter()
            run("learn", rows, "-m", model, "-o", model, "--threads", 1)
            seconds.append(time.perf_counter() - start)
            sizes.append(model.stat().st_size)
    print(f"{len(seconds)} lessons: median {median(seconds):.2f} s, slowest {max(seconds):.2f} s.")
    print(f"The model had {sizes[0]:,} bytes, and has {sizes[-1]:,}.")


if __name__ == "__main__":
    main()
