"""Times the twin on one thread. Peers get spikes ready-made, so they pay for no encoder."""

import copy
import itertools
import logging
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnxruntime
import torch
from numpy.typing import NDArray

from bench.model_file import ModelFile
from bench.twin import Twin

Spikes = NDArray[np.float32]


def records_per_second(
    step: Callable[[Spikes], object], spikes: Spikes, batch: int, seconds: float
) -> float:
    starts = range(0, spikes.shape[1] - batch + 1, batch)
    batches = [np.ascontiguousarray(spikes[:, start : start + batch]) for start in starts]
    step(batches[0])
    start, done = time.perf_counter(), 0
    for inputs in itertools.cycle(batches):
        step(inputs)
        done += batch
        if time.perf_counter() - start >= seconds:
            break
    return done / (time.perf_counter() - start)


class Peers:
    def __init__(self, model: ModelFile, spikes: Spikes, folder: Path) -> None:
        logging.getLogger("torch.onnx").setLevel(logging.ERROR)
        torch.set_num_threads(1)
        torch.set_flush_denormal(True)
        weights = {name: torch.tensor(value) for name, value in model.weights.items()}
        self.twin = Twin(model.settings, weights).eval()
        self.spikes = spikes
        self.folder = folder
        self.sessions: dict[int, onnxruntime.InferenceSession] = {}

    def onnx(self, spikes: Spikes) -> NDArray[np.float32]:
        """Each batch size gets a graph of its own, with fixed shapes."""
        batch = spikes.shape[1]
        if batch not in self.sessions:
            path = self.folder / f"twin-{batch}.onnx"
            with warnings.catch_warnings(action="ignore"):
                torch.onnx.export(
                    self.twin, (torch.tensor(spikes),), path, input_names=["spikes"], verbose=False
                )
            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads = options.inter_op_num_threads = 1
            self.sessions[batch] = onnxruntime.InferenceSession(path, options)
        logits: NDArray[np.float32] = self.sessions[batch].run(None, {"spikes": spikes})[0]
        return logits

    def onnx_speed(self, batch: int, seconds: float) -> float:
        return records_per_second(self.onnx, self.spikes, batch, seconds)

    def training_speed(self, seconds: float) -> float:
        twin = copy.deepcopy(self.twin).train()
        settings = twin.settings["training"]
        optimizer = torch.optim.AdamW(
            twin.parameters(),
            settings["learning_rate"],
            weight_decay=settings["weight_decay"],
            fused=True,
        )
        labels = torch.arange(settings["batch"]) % len(twin.weight("head.bias"))

        def step(spikes: Spikes) -> None:
            optimizer.zero_grad()
            torch.autograd.backward(twin.loss(torch.from_numpy(spikes), labels))
            torch.nn.utils.clip_grad_norm_(twin.parameters(), settings["clip"])
            optimizer.step()

        return records_per_second(step, self.spikes, settings["batch"], seconds)
