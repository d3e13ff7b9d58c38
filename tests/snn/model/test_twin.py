"""Logits, co-activity and gradients against PyTorch, with hard spikes, from the model file."""

import csv
import subprocess

import numpy as np
import pytest
from safetensors.numpy import load_file

from bench.model_file import ModelFile
from experiments.program import PROGRAM, run

pytestmark = pytest.mark.slow

VARIANTS = [
    "",
    "ablation.no_rcca = true",
    "ablation.no_self_attention = true",
    "ablation.dense_attention = true",
    "ablation.fixed_threshold = true",
    "ablation.snn_only = true",
    "encoder.poisson = true\nattention.bypass = false",
    "spiking.layers = [48]\nspiking.recurrent = false\nattention.population = 1",
]


def coactivity(twin, spikes):
    """Runs the twin, and returns the sum of |pre x post| for each weight matrix."""
    from torch.nn.functional import gelu

    calls = {}

    def spy(method):
        def call(*arguments):
            result = method(*arguments)
            key = arguments[0] if isinstance(arguments[0], str) else method.__name__
            calls[key + ".norm" * (method.__name__ == "norm")] = (arguments[-1], result)
            return result

        setattr(twin, method.__name__, call)

    for method in (twin.spiking_layer, twin.linear, twin.norm, twin.attend, twin.transformer):
        spy(method)
    logits = twin(spikes)
    ends = {"head.weight": (calls["head"][0], logits)}
    for name in [name for name in calls if name.startswith("spiking")]:
        inputs, own = calls[name]
        ends |= {f"{name}.input": (inputs, own), f"{name}.recurrent": (own[:-1], own[1:])}
    if "transformer" in calls:
        ends["bypass.weight"] = (calls["transformer"][0], logits)
        ends["ffn.first.weight"] = (calls["ffn.first"][0], gelu(calls["ffn.first"][1]))
        ends["ffn.second.weight"] = (calls["ffn.second"][0], calls["head.norm"][0])
    if "attention.norm" in calls:
        normed = calls["attention.norm"][1]
        ends["attention.qkv.weight"] = (normed, normed @ twin.weight("attention.qkv.weight"))
        ends["attention.output.weight"] = (calls["attend"][1], calls["ffn.norm"][0])
    sums = {
        name: a.flatten(0, -2).abs().T @ b.flatten(0, -2).abs() for name, (a, b) in ends.items()
    }
    if "transformer" in calls:
        population = twin.settings["attention"]["population"]
        rates = calls["transformer"][0].unflatten(1, (-1, population)).transpose(0, 1)
        projected = rates @ twin.weight("rcca.weight").unflatten(0, (-1, population))
        sums["rcca.weight"] = rates.transpose(1, 2) @ projected.abs()
    return sums


@pytest.mark.parametrize("settings", VARIANTS)
def test_logits_and_gradients_match_pytorch(settings, tmp_path):
    import torch

    from bench.twin import Twin

    train, table, path = tmp_path / "train.csv", tmp_path / "table.csv", tmp_path / "model"
    run("simulate", "ran", "-o", train, "--rows", 4000)
    run("simulate", "ran", "-o", table, "--rows", 32, "--seed", 2)
    config = tmp_path / "settings.toml"
    config.write_text(f"training.rounds = 1\ntraining.rate_target = 0.01\n{settings}")
    run("train", train, "-o", path, "--config", config, "--categorical", "cqi", "--threads", 1)
    subprocess.run(
        [PROGRAM.with_name("dump_gradients"), path, table, tmp_path / "dump"], check=True
    )
    ours, model = load_file(tmp_path / "dump"), ModelFile(path)

    if "poisson" not in settings:
        rows = csv.DictReader(table.read_text().splitlines())
        records = [[row[column["name"]] for column in model.columns] for row in rows]
        np.testing.assert_array_equal(model.spikes(records), ours["spikes"])

    twin = Twin(model.settings, {name: torch.tensor(w) for name, w in model.weights.items()})
    spikes = torch.tensor(ours["spikes"])
    np.testing.assert_allclose(twin.eval()(spikes).detach(), ours["logits"], atol=1e-4)
    twin.train().loss(spikes, torch.tensor(ours["labels"].astype(np.int64))).backward()
    assert twin.penalty > 0
    for name in model.weights:
        expected = twin.weight(name).grad.flatten().numpy()
        assert np.linalg.norm(ours[name] - expected) < 1e-3 * np.linalg.norm(expected), name

    sums = coactivity(twin.eval(), spikes)
    for name in [name for name, weight in model.weights.items() if weight.ndim == 2]:
        expected = sums[name].detach().flatten()
        np.testing.assert_allclose(ours[f"coactivity.{name}"], expected, 1e-3, 1e-3, err_msg=name)
