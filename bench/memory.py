"""Peak memory of `train` and `detect` on KDDTrain+ repeated ten times."""

import os
import subprocess
import tempfile
from pathlib import Path

from experiments.program import command, data_file
from experiments.protocols import NSL_TRAIN


def peak_megabytes(*arguments: object) -> float:
    # A child's peak is at least its parent's size at the fork, so GNU time goes between.
    result = subprocess.run(
        ["time", "--format=%M", *command(*arguments)], capture_output=True, text=True, check=True
    )
    return int(result.stderr.splitlines()[-1]) * 1024 / 1e6


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        table, model = Path(folder) / "tenfold.txt", Path(folder) / "model"
        table.write_bytes(data_file(NSL_TRAIN).read_bytes() * 10)
        train = peak_megabytes("train", table, "-o", model)
        detect = peak_megabytes("detect", table, "-m", model, "--format", "csv", "-o", os.devnull)
    print(f"train: {train:.0f} MB\ndetect: {detect:.0f} MB")


if __name__ == "__main__":
    main()
