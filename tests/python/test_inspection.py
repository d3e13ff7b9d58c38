"""The arrays from inside a model agree with each other, and with the model file."""

import numpy as np
import pytest
from safetensors.numpy import load_file

import neuropulse

pytestmark = pytest.mark.heavy


def test_rates_and_counts_follow_from_the_spikes(small, known):
    model, X = small(engine="full").fit(*known), known[0][:50]
    spikes, rates, operations = model.spikes(X), model.rates(X), model.operations(X)
    assert list(spikes) == ["encoder", "spiking.0", "spiking.1"]
    assert spikes["spiking.1"].shape == (50, 8, 32)
    for name, own in spikes.items():
        assert own.any()
        np.testing.assert_allclose(own.mean(1), rates[name])
        np.testing.assert_array_equal(own.sum((1, 2)), operations[name][:, 0])


def test_energy_is_that_of_eval(fitted, known):
    operations = sum(fitted.operations(known[0]).values())
    for chip in fitted.evaluate(*known)["energy_estimate"]["hardware"]:
        ours = neuropulse.joules(operations, chip["name"]).mean()
        assert ours == pytest.approx(chip["joules_per_record"], rel=1e-9, abs=0)


def test_attention_weights_are_the_softmax_of_the_best_scores(fitted, known):
    X = known[0][:50]
    inputs, weights = fitted.attention_inputs(X), fitted.attention_weights(X)
    assert {name: w.shape[1] for name, w in weights.items()} == {"rcca": 1, "attention": 2}
    for name, own in weights.items():
        queries, keys, _ = inputs[name].swapaxes(0, 1)
        powers = (own > 0) * np.exp(queries @ keys.swapaxes(2, 3) / np.sqrt(keys.shape[3]))
        assert np.all((own > 0).sum(3) == 2)
        np.testing.assert_allclose(own, powers / powers.sum(3, keepdims=True), atol=0.03)


def test_weights_and_importances_are_those_of_the_file(fitted, tmp_path):
    fitted.save(tmp_path / "model")
    file = load_file(tmp_path / "model")
    for name, weights in fitted.weights().items():
        np.testing.assert_array_equal(weights, file[name])
        for kind in ("hebbian", "fisher", "path"):
            upper_bits = fitted.importances(kind)[name].view(np.uint32) >> 16
            np.testing.assert_array_equal(upper_bits, file[f"importance.{kind}.{name}"])
