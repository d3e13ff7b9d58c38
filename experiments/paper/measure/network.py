"""Trains a neural baseline with the sampling, validation and choice of round that ours has."""

import copy
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn
from torch.nn import functional

from experiments.paper.measure.architectures import ARCHITECTURES
from experiments.paper.measure.problem import Problem, keep, kept, score
from experiments.paper.measure.products import count_products

BATCH = 128
LEARNING_RATE = 3e-3
VALIDATION = 0.1
ACCURACY_FOR_BALANCE = 0.001


@dataclass(frozen=True)
class Predictor:
    network: nn.Module
    shifts: Tensor | float = 0.0

    def logits(self, records: Tensor) -> Tensor:
        if self.network.training:
            self.network.eval()
        with torch.inference_mode():
            return torch.cat([self.network(part) for part in records.split(256)]) + self.shifts

    def predict_proba(self, records: Tensor) -> Any:
        return self.logits(records).double().softmax(1).numpy()


def inputs(problem: Problem, rows: pd.DataFrame) -> Tensor:
    """A number's signed logarithm is standardised. A missing one gets the mean."""

    def logarithms(frame: pd.DataFrame) -> pd.DataFrame:
        numbers = frame[problem.numeric].replace([-np.inf, np.inf], np.nan)
        return np.sign(numbers) * np.log1p(numbers.abs())

    known = logarithms(problem.train)
    standard = ((logarithms(rows) - known.mean()) / known.std().replace(0, 1)).clip(-10, 10)
    return torch.tensor(np.hstack([standard.fillna(0), problem.category_ranks(rows)])).float()


def split_rows(labels: Tensor) -> tuple[Tensor, Tensor]:
    """Training and validation, with the same share of each class."""
    is_held = torch.zeros(len(labels), dtype=torch.bool)
    for label in labels.unique():
        own = torch.where(labels == label)[0]
        is_held[own[torch.randperm(len(own))[: round(VALIDATION * len(own))]]] = True
    return torch.where(~is_held)[0], torch.where(is_held)[0]


def accuracy(logits: Tensor, labels: Tensor) -> float:
    return float((logits.argmax(1) == labels).double().mean())


def train(
    network: nn.Module, x: Tensor, y: Tensor, rounds: int, round_records: int
) -> tuple[Predictor, list[list[float]]]:
    """Also gives, for each round, the records so far, the loss and the validation accuracy."""
    training, held = split_rows(y)
    boosts = torch.bincount(y[training]).float() ** -0.5
    steps = max(32, min(len(training), round_records) // BATCH)
    optimizer = torch.optim.AdamW(network.parameters(), fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, LEARNING_RATE, rounds * steps)
    history, candidates = [], []
    for done in range(1, rounds + 1):
        network.train()
        total = 0.0
        drawn = torch.multinomial(boosts[y[training]], steps * BATCH, replacement=True)
        for batch in training[drawn].split(BATCH):
            loss = functional.cross_entropy(network(x[batch]), y[batch])
            optimizer.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(network.parameters(), 1, foreach=True)
            optimizer.step()
            schedule.step()
            total += loss.item()
        logits = Predictor(network).logits(x[held])
        plain = logits - boosts.log()
        brier = (plain.softmax(1) - functional.one_hot(y[held], len(boosts))).square().sum()
        history.append([done * steps * BATCH, total / steps, accuracy(plain, y[held])])
        candidates.append((float(brier), copy.deepcopy(network), logits))
    _, best, logits = min(candidates, key=lambda candidate: candidate[0])
    shifts = [-share * boosts.log() for share in (0, 0.25, 0.5, 0.75, 1)]
    accuracies = np.array([accuracy(logits + shift, y[held]) for shift in shifts])
    least = np.argmax(accuracies >= accuracies.max() - ACCURACY_FOR_BALANCE)
    return Predictor(best, shifts[least]), history


def measure(
    folder: Path,
    problem: str,
    method: str,
    seed: int,
    rounds: int,
    round_records: int,
    keep_as: str | None,
) -> dict[str, Any]:
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(seed)
    rows: Problem = kept(folder, problem)
    categories = [1 + rows.train[name].nunique() for name in rows.categorical]
    network = ARCHITECTURES[method](len(rows.numeric), categories, len(rows.classes))
    x, y, test = inputs(rows, rows.train), torch.tensor(rows.train_labels), inputs(rows, rows.test)
    start = time.process_time()
    predictor, history = train(network, x, y, rounds, round_records)
    seconds = time.process_time() - start
    torch.set_flush_denormal(False)  # The next job of this process may be ours.
    if keep_as:
        keep(folder, keep_as, (predictor, test))
    parameters = sum(weights.numel() for weights in network.parameters())
    products = count_products(predictor.network, inputs(rows, rows.cost_rows(256)))
    return {
        **score(rows, predictor.predict_proba(test)),
        "history": history,
        "training_seconds": seconds,
        "parameters": parameters,
        "weight_bytes": 4 * parameters,
        "operations": {"all": [0, 0, 0, *products]},
    }
