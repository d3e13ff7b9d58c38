"""Rebuilds the built-in model, from simulated traffic and the public recordings."""

import argparse
import tempfile
from pathlib import Path

from experiments import flow_network
from experiments.program import ROOT, MissingDataError, run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, default=ROOT / "models" / "traffic.model")
    output = parser.parse_args().output
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder) / "model"
        try:
            logs = flow_network.write_training_logs(Path(folder), seed=1)
        except MissingDataError as error:
            raise SystemExit(str(error)) from None
        flow_network.train(logs, model, seed=1)
        output.write_bytes(model.read_bytes())
    print(run("info", "-m", output).partition("\nLabel")[0])


if __name__ == "__main__":
    main()
