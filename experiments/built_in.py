"""Rebuilds the built-in model, from simulated traffic and the public recordings."""

import argparse
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from experiments import flow_network, relation_network
from experiments.manifest import cases
from experiments.program import ROOT, MissingDataError, run
from experiments.relation_records import recorded_records, write_lists
from experiments.relation_teacher import fitters


def rebuild(folder: Path, model: Path, seed: int) -> None:
    lists = write_lists(folder / "lists")
    logs = flow_network.write_training_logs(folder, seed)
    with ThreadPoolExecutor() as pool:
        flows = pool.submit(flow_network.train, logs, model, seed, "--threads", 1)
        simulated = relation_network.simulated_rows(lists, seed)
        fit = fitters(simulated, seed)["Teacher"]
        teacher = relation_network.fit_teacher(fit, recorded_records(lists, folder), cases(), seed)
        flows.result()
    relation_network.train(simulated, teacher, lists, model, seed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, default=ROOT / "models" / "traffic.model")
    output = parser.parse_args().output
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder) / "model"
        try:
            rebuild(Path(folder), model, seed=1)
        except MissingDataError as error:
            raise SystemExit(str(error)) from None
        output.write_bytes(model.read_bytes())
    print(run("info", "-m", output).partition("\nLabel")[0])


if __name__ == "__main__":
    main()
