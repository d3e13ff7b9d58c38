"""What attention adds on relations, and what their last calls add as the network's time steps.

The network is the PyTorch twin, with the sizes of the one for relations. It is trained on simulated
labels alone, so every real recording is a test.
"""

import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from torch import Tensor
from torch.nn import functional

from bench.model_file import ModelFile
from bench.twin import Twin
from experiments.figures import mean_and_spread
from experiments.manifest import cases
from experiments.program import run
from experiments.relation_network import weighted
from experiments.relation_records import (
    names_target,
    recorded_records,
    simulated_records,
    write_lists,
)
from experiments.relation_teacher import categories_of, feature_names, is_attack

STEPS, FIELDS, BATCH, BATCHES = 8, 12, 256, 800
FALSE_HOSTS = 5
STATISTICS = ("interval", "jitter", "regularity", "usual_sent", "sent_spread")


@dataclass(frozen=True)
class Design:
    has_statistics: bool = True
    has_calls: bool = False
    has_attention: bool = True


DESIGNS = {
    "The features, as in the built-in model": Design(),
    "The same without attention": Design(has_attention=False),
    "The features, and the last calls as time steps": Design(has_calls=True),
    "The last calls in place of their statistics": Design(has_statistics=False, has_calls=True),
}


class Inputs:
    """Each value fires one neuron of its population, or none if it is missing."""

    def __init__(self, training: pd.DataFrame, design: Design) -> None:
        self.design = design
        self.categories = categories_of(training)
        self.names = [
            name
            for name in feature_names(training)
            if design.has_statistics or name not in STATISTICS
        ]
        self.cuts = [self.quantiles(values) for values in self.values(training)]
        self.size = FIELDS * len(self.cuts)

    @staticmethod
    def quantiles(values: np.ndarray) -> np.ndarray:
        distinct = np.unique(values[~np.isnan(values)])
        if len(distinct) <= FIELDS:
            return distinct[1:]
        return np.asarray(np.nanquantile(values, np.linspace(0, 1, FIELDS + 1)[1:-1]))

    def values(self, rows: pd.DataFrame) -> list[np.ndarray]:
        """Each is [records, steps] or, if it is the same at every step, [records, 1]."""
        coded = {
            name: {one: i for i, one in enumerate(all_)} for name, all_ in self.categories.items()
        }
        columns = [
            rows[name].map(coded[name]) if name in coded else rows[name] for name in self.names
        ]
        values = [column.to_numpy(float)[:, None] for column in columns]
        for name in ("gap", "sent") if self.design.has_calls else ():
            series = rows[[f"{name}_{back}" for back in range(STEPS, 0, -1)]].to_numpy(float)
            values += [series, np.diff(np.log1p(series), prepend=np.nan)]
        return values

    def codes(self, rows: pd.DataFrame) -> Tensor:
        """[records, steps, populations]"""
        fields = [
            np.where(np.isnan(values), FIELDS, np.searchsorted(cuts, values, "right"))
            for values, cuts in zip(self.values(rows), self.cuts, strict=True)
        ]
        steps = [np.broadcast_to(one.astype(np.uint8), (len(rows), STEPS)) for one in fields]
        return torch.from_numpy(np.stack(steps, axis=2))


def spikes_of(codes: Tensor) -> Tensor:
    fired = torch.zeros(*codes.shape, FIELDS + 1).scatter_(3, codes.long().unsqueeze(3), 1)
    return fired[..., :FIELDS].flatten(2).transpose(0, 1)


def new_twin(design: Design, inputs: int, folder: Path, seed: int) -> Twin:
    """The program gives the first weights, by a training that hardly moves them."""
    (folder / "t.csv").write_text("x,label\n" + "0,benign\n1,attack\n" * 20)
    (folder / "t.toml").write_text(
        "spiking.layers = [64, 64]\ntraining.rounds = 1\ntraining.learning_rate = 1e-7\n"
        f"ablation.snn_only = {str(not design.has_attention).lower()}\n"
    )
    run(
        "train", folder / "t.csv", "--config", folder / "t.toml", "--seed", seed, "-o", folder / "t"
    )
    model = ModelFile(folder / "t")
    weights = {name: torch.tensor(values) for name, values in model.weights.items()}
    return Twin(model.settings, weights | {"spiking.0.input": 0.1 * torch.randn(inputs, 64)})


def scores(
    design: Design, training: pd.DataFrame, real: pd.DataFrame, folder: Path, seed: int
) -> np.ndarray:
    torch.manual_seed(seed)
    inputs = Inputs(training, design)
    twin = new_twin(design, inputs.size, folder, seed)
    codes, labels = inputs.codes(training), torch.tensor(is_attack(training)).long()
    chances = torch.tensor(training["weight"].to_numpy()) * (1 + 2 * labels)
    optimizer = torch.optim.AdamW(twin.parameters(), weight_decay=0.3)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 3e-3, total_steps=BATCHES)
    for batch in torch.multinomial(chances, BATCHES * BATCH, replacement=True).split(BATCH):
        optimizer.zero_grad()
        twin.loss(spikes_of(codes[batch]), labels[batch]).backward()
        optimizer.step()
        schedule.step()
    twin.eval()
    with torch.no_grad():
        logits = torch.cat([twin(spikes_of(part)) for part in inputs.codes(real).split(BATCH)])
    return np.asarray(functional.log_softmax(logits, 1)[:, 0].neg())


def found(real: pd.DataFrame) -> int:
    """The C2 cases that score above all but a few of the clean hosts."""
    clean = real[(real["label"] == "benign") & ~real["is_exposed"]]
    bar = clean.groupby(["recording", "source"])["score"].max().nlargest(FALSE_HOSTS + 1).iloc[-1]
    high = real[real["score"] > bar]
    return sum(
        bool(names_target(case, high[high["recording"] == case.recording]).any())
        for case in cases()
        if case.attack == "c2"
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        lists = write_lists(folder / "lists")
        training = weighted(pd.concat(simulated_records(lists, seed) for seed in (1, 2, 3)), 4, 1)
        real = recorded_records(lists, folder, views=(True,)).query("is_last == 0")
        print(f"| Design | C2 cases found, at {FALSE_HOSTS} false hosts |\n|---|---|")
        for title, design in DESIGNS.items():
            runs = [scores(design, training, real, folder, seed) for seed in (1, 2, 3)]
            counts: list[float] = [found(real.assign(score=one)) for one in runs]
            print(f"| {title} | {mean_and_spread(counts, 1)} |", flush=True)


if __name__ == "__main__":
    main()
