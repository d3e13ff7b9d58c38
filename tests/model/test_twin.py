"""Logits and gradients against PyTorch, with hard spikes. The twin reads the model file itself."""

import csv
import subprocess

import numpy as np
import pytest
from safetensors.numpy import load_file

from bench.model_file import ModelFile
from experiments.program import PROGRAM, run

pytestmark = pytest.mark.twin

VARIANTS = [
    "",
    "ablation.no_rcca = true",
    "ablation.no_self_attention = true",
    "ablation.dense_attention = true",
    "ablation.fixed_threshold = true",
    "ablation.snn_only = true",
    "encoder.poisson = true",
    "spiking.layers = [48]\nspiking.recurrent = false\nattention.population = 1",
]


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
