"""The twin with its spiking layers in SpikingJelly, the simulator that the paper used."""

import math
from typing import Any

import torch
from spikingjelly.activation_based import functional, layer, neuron, surrogate
from torch import Tensor

from bench.twin import Twin


class AdaptiveNode(neuron.SimpleBaseNode):
    """Eq. 3-6, by the three steps that SpikingJelly lets a neuron define."""

    v: Tensor
    rise: Tensor

    def __init__(self, settings: dict[str, Any]) -> None:
        super().__init__(surrogate_function=surrogate.ATan(), detach_reset=True)
        self.leak = math.exp(-settings["dt_ms"] / settings["tau_ms"])
        self.keep, self.jump = 1 - settings["alpha"], settings["beta"]
        self.register_memory("rise", 0.0)

    def neuronal_charge(self, x: Tensor) -> None:
        self.v = self.leak * self.v + x

    def neuronal_fire(self) -> Tensor:
        spikes: Tensor = self.surrogate_function(self.v - (self.v_threshold + self.rise))
        return spikes

    def neuronal_reset(self, spike: Tensor) -> None:
        super().neuronal_reset(spike)
        self.rise = self.keep * self.rise + self.jump * spike


class JellyTwin(Twin):
    """For inference with the default settings. The attention is the twin's own."""

    def __init__(self, settings: dict[str, Any], weights: dict[str, Tensor]) -> None:
        super().__init__(settings, weights)
        self.layers = {}
        for number, neurons in enumerate(settings["spiking"]["layers"]):
            name = f"spiking.{number}"
            synapses = layer.Linear(len(weights[f"{name}.input"]), neurons, step_mode="m")
            synapses.weight.data = weights[f"{name}.input"].T.contiguous()
            synapses.bias.data = weights[f"{name}.bias"]
            self.layers[name] = synapses, AdaptiveNode(settings["spiking"])

    def spiking_layer(self, name: str, inputs: Tensor) -> Tensor:
        synapses, node = self.layers[name]
        functional.reset_net(node)
        recurrent = self.weight(f"{name}.recurrent")
        spikes: list[Tensor] = []
        for current in synapses(inputs).unbind():
            spikes.append(node(current + spikes[-1] @ recurrent if spikes else current))
        return torch.stack(spikes)
