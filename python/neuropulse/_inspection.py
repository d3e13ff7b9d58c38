"""What goes on inside a model, as arrays."""

from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from neuropulse import _core
from neuropulse._options import EngineName, one_of

OPERATIONS = ("spikes", "neuron_updates", "Effective_ACs", "Effective_MACs", "Dense")


def joules(operations: ArrayLike, hardware: str) -> NDArray[np.float64]:
    """An estimate of energy, from counts whose last axis is `OPERATIONS`. Nothing is measured."""
    chips = {name: constants for name, *constants in _core.hardware()}
    add, mac, active, idle = chips[one_of("hardware", hardware, chips)]
    prices = 1e-12 * np.array([active - idle, idle, add, mac, 0])
    return np.asarray(np.asarray(operations) @ prices)


class Inspection:
    """Each method gives a dictionary from the name of a layer or module to an array."""

    engine: EngineName

    def _model_and_source(self, X: Any) -> tuple[_core.Model, _core.Source]:
        raise NotImplementedError

    def _model(self) -> _core.Model:
        raise NotImplementedError

    def spikes(self, X: Any) -> dict[str, NDArray[np.bool_]]:
        """[records, steps, neurons] for the encoder and each spiking layer."""
        layers = _core.spikes(*self._model_and_source(X))
        return {name: spikes.view(np.bool_) for name, spikes in layers.items()}

    def rates(self, X: Any) -> dict[str, NDArray[np.float32]]:
        """[records, neurons]: the firing rates of Eq. 7, for the same layers."""
        return _core.rates(*self._model_and_source(X))

    def attention_weights(self, X: Any) -> dict[str, NDArray[np.float32]]:
        """[records, heads, queries, keys] for each block. A key that was not chosen has 0."""
        return _core.attention_weights(*self._model_and_source(X))

    def attention_inputs(self, X: Any) -> dict[str, NDArray[np.float32]]:
        """[records, 3, heads, tokens, head width]: the queries, keys and values of each block."""
        return _core.attention_inputs(*self._model_and_source(X))

    def operations(self, X: Any) -> dict[str, NDArray[np.float64]]:
        """[records, `OPERATIONS`] for each module. With the fast engine, exits save some."""
        return _core.operations(*self._model_and_source(X), self.engine == "fast")

    def weights(self) -> dict[str, NDArray[np.float32]]:
        """Copies of the weights, named and shaped as in the model file."""
        return _core.tensors(self._model(), _core.TensorKind.weights)

    def importances(
        self, kind: Literal["hebbian", "fisher", "path"] = "hebbian"
    ) -> dict[str, NDArray[np.float32]]:
        """For each weight, Omega of Eq. 14, or its importance to EWC or to SI."""
        name = one_of("kind", kind, ("hebbian", "fisher", "path"))
        return _core.tensors(self._model(), _core.TensorKind[name])
