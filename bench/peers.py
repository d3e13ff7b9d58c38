"""The peers on one thread. Networks get their spikes ready-made, and trees a matrix of numbers."""

import copy
import itertools
import logging
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import torch
from numpy.typing import NDArray

from bench.jelly import JellyTwin
from bench.model_file import ModelFile
from bench.tables import Rows
from bench.twin import Twin
from experiments import trees

Array = NDArray[np.float32]

# A dense network takes the same time for any record, and all rows' spikes would fill gigabytes.
NETWORK_RECORDS = 2048
NETWORK_BATCHES = (1, 32, 256, 1024)
TREE_BATCHES = (1, 256, 4096, 32768, 1 << 20)


@dataclass(frozen=True)
class Peer:
    """`predict` takes part of `inputs`, whose last axis but one runs over the records."""

    predict: Callable[[Array], Any]
    inputs: Array
    batch_sizes: tuple[int, ...]

    def batches(self, size: int) -> list[Array]:
        starts = range(0, self.inputs.shape[-2], size)
        return [np.ascontiguousarray(self.inputs[..., i : i + size, :]) for i in starts]

    def speed(self, size: int, seconds: float) -> float:
        """Records a second. With no `seconds`, that is over one pass through all records."""
        batches = self.batches(size)
        self.predict(batches[-1])
        start, done = time.perf_counter(), 0
        for batch in itertools.cycle(batches) if seconds else batches:
            self.predict(batch)
            done += batch.shape[-2]
            if seconds and time.perf_counter() - start >= seconds:
                break
        return done / (time.perf_counter() - start)

    def latency(self) -> list[float]:
        """The median and the 99th percentile of the seconds that one record takes."""
        records = self.inputs.shape[-2]
        times = []
        for row in range(0, records, max(1, records // 1000)):
            record = np.ascontiguousarray(self.inputs[..., row : row + 1, :])
            start = time.perf_counter()
            self.predict(record)
            times.append(time.perf_counter() - start)
        return [float(value) for value in np.percentile(times[1:], [50, 99])]


class Onnx:
    """Each batch size gets a graph of its own, with fixed shapes."""

    def __init__(self, twin: Twin, folder: Path) -> None:
        logging.getLogger("torch.onnx").setLevel(logging.ERROR)
        self.twin = twin
        self.folder = folder
        self.sessions: dict[int, onnxruntime.InferenceSession] = {}

    def __call__(self, spikes: Array) -> Any:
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
        return self.sessions[batch].run(None, {"spikes": spikes})[0]


def eager(twin: Twin) -> Callable[[Array], Any]:
    def predict(spikes: Array) -> Any:
        with torch.inference_mode():
            return twin(torch.from_numpy(spikes))

    return predict


def training(twin: Twin, spikes: Array) -> Peer:
    twin = copy.deepcopy(twin).train()
    settings = twin.settings["training"]
    optimizer = torch.optim.AdamW(
        twin.parameters(),
        settings["learning_rate"],
        weight_decay=settings["weight_decay"],
        fused=True,
    )
    labels = torch.arange(settings["batch"]) % len(twin.weight("head.bias"))

    def step(batch: Array) -> None:
        optimizer.zero_grad()
        torch.autograd.backward(twin.loss(torch.from_numpy(batch), labels))
        torch.nn.utils.clip_grad_norm_(twin.parameters(), settings["clip"])
        optimizer.step()

    return Peer(step, spikes, (settings["batch"],))


def networks(model: ModelFile, rows: Rows, folder: Path) -> tuple[dict[str, Peer], Peer]:
    """The same network with the same weights, in three runtimes; and its training in PyTorch."""
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    weights = {name: torch.tensor(value) for name, value in model.weights.items()}
    twin = Twin(model.settings, weights).eval()
    spikes = model.spikes(rows.cells[:NETWORK_RECORDS])
    runtimes: dict[str, Callable[[Array], Any]] = {
        "ONNX Runtime": Onnx(twin, folder),
        "PyTorch": eager(twin),
        "SpikingJelly": eager(JellyTwin(model.settings, weights).eval()),
    }
    peers = {name: Peer(predict, spikes, NETWORK_BATCHES) for name, predict in runtimes.items()}
    return peers, training(twin, spikes)


def forests(training_rows: Rows, rows: Rows) -> dict[str, Peer]:
    """Each by its lowest call, which copies nothing into a structure of its own."""
    training = (training_rows.values, training_rows.labels)
    xgboost = trees.make("XGBoost").fit(*training).get_booster()
    xgboost.set_param({"nthread": 1})
    lightgbm = trees.make("LightGBM").fit(*training).booster_
    return {
        "XGBoost": Peer(xgboost.inplace_predict, rows.values, TREE_BATCHES),
        "LightGBM": Peer(
            lambda x: lightgbm.predict(x, num_threads=1), rows.values, TREE_BATCHES[:3]
        ),
    }
