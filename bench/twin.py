"""The same network in PyTorch: the reference for gradients, and the peer for speed.

It is written to be fast. Each layer's input product runs once for all steps, and the mean over
tokens comes before the last product of the feed-forward block, as it does in the C++ code.
"""

import math
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional


class Spike(torch.autograd.Function):
    """The step of Eq. 5, with the derivative of Eq. 17."""

    @staticmethod
    def forward(context: Any, margin: Tensor, sharpness: float) -> Tensor:
        context.save_for_backward(margin)
        context.sharpness = sharpness
        return (margin > 0).to(margin.dtype)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        (margin,) = context.saved_tensors
        sharpness = context.sharpness
        return gradients[0] * (sharpness / math.pi) / (1 + (sharpness * margin) ** 2), None


class Twin(nn.Module):
    """Takes input spikes as [steps, records, neurons], and gives logits."""

    def __init__(self, settings: dict[str, Any], weights: dict[str, Tensor]) -> None:
        super().__init__()
        self.settings = settings
        self.weights = nn.ParameterDict(
            {name.replace(".", "/"): nn.Parameter(value) for name, value in weights.items()}
        )
        self.penalty = torch.zeros(())  # The mean over the records of the last training batch.

    def weight(self, name: str) -> Tensor:
        weight: Tensor = self.weights[name.replace(".", "/")]
        return weight

    def linear(self, name: str, x: Tensor) -> Tensor:
        return x @ self.weight(f"{name}.weight") + self.weight(f"{name}.bias")

    def norm(self, name: str, x: Tensor) -> Tensor:
        gain, shift = self.weight(f"{name}.norm.gain"), self.weight(f"{name}.norm.shift")
        return functional.layer_norm(x, gain.shape, gain, shift)

    def spiking_layer(self, name: str, inputs: Tensor) -> Tensor:
        neuron = self.settings["spiking"]
        leak = math.exp(-neuron["dt_ms"] / neuron["tau_ms"])
        beta = 0 if self.settings["ablation"]["fixed_threshold"] else neuron["beta"]
        currents = inputs @ self.weight(f"{name}.input") + self.weight(f"{name}.bias")
        voltage = rise = torch.zeros((), dtype=inputs.dtype)
        spikes: list[Tensor] = []
        for current in currents.unbind():
            voltage = leak * voltage + current
            if neuron["recurrent"] and spikes:
                voltage = voltage + spikes[-1] @ self.weight(f"{name}.recurrent")
            if self.training:
                spikes.append(Spike.apply(voltage - (1 + rise), neuron["surrogate_alpha"]))
            else:
                spikes.append((voltage > 1 + rise).to(voltage.dtype))
            fired = spikes[-1].detach()
            voltage = voltage * (1 - fired)
            rise = (1 - neuron["alpha"]) * rise + beta * fired
        return torch.stack(spikes)

    def attend(self, qkv: Tensor, heads: int) -> Tensor:
        tokens, width = qkv.shape[1], qkv.shape[2] // 3
        q, k, v = qkv.reshape(-1, tokens, 3, heads, width // heads).permute(2, 0, 3, 1, 4).unbind()
        scores = q @ k.transpose(-1, -2) / math.sqrt(width // heads)
        if not self.settings["ablation"]["dense_attention"]:
            count = self.settings["attention"]["top_k"] or math.isqrt(tokens)
            # Silent populations tie. topk does not say how it breaks ties, and argmax does.
            left = scores.detach()
            for _ in range(count):
                left = left.masked_fill(left.argmax(-1, True) == torch.arange(tokens), -math.inf)
            scores = scores.masked_fill(left > -math.inf, -math.inf)
        return (scores.softmax(-1) @ v).transpose(1, 2).reshape(-1, tokens, width)

    def transformer(self, rates: Tensor) -> Tensor:
        ablation, attention = self.settings["ablation"], self.settings["attention"]
        population = attention["population"]
        projection = self.weight("rcca.weight").unflatten(0, (-1, population))
        populations = rates.reshape(-1, len(projection), population).transpose(0, 1)
        projected = (populations @ projection).transpose(0, 1)
        tokens = projected[..., -attention["width"] :]
        if not ablation["no_rcca"]:
            tokens = tokens + self.attend(projected, 1)
        if not ablation["no_self_attention"]:
            qkv = self.norm("attention", tokens) @ self.weight("attention.qkv.weight")
            heads = self.attend(qkv, attention["heads"])
            tokens = tokens + heads @ self.weight("attention.output.weight")
        hidden = functional.gelu(self.linear("ffn.first", self.norm("ffn", tokens)))
        return tokens.mean(1) + self.linear("ffn.second", hidden.mean(1))

    def forward(self, spikes: Tensor) -> Tensor:
        training = self.settings["training"]
        excess = []
        for layer in range(len(self.settings["spiking"]["layers"])):
            spikes = self.spiking_layer(f"spiking.{layer}", spikes)
            if self.training:
                excess.append(functional.relu(spikes.mean((0, 2)) - training["rate_target"]))
        if self.training:
            self.penalty = training["rate_penalty"] * torch.stack(excess).square().sum(0).mean()
        rates = spikes.mean(0)
        if self.settings["ablation"]["snn_only"]:
            return self.linear("head", self.norm("head", rates))
        logits = self.linear("head", self.norm("head", self.transformer(rates)))
        if self.settings["attention"]["bypass"]:
            return logits + rates @ self.weight("bypass.weight")
        return logits

    def loss(self, spikes: Tensor, labels: Tensor) -> Tensor:
        return functional.cross_entropy(self(spikes), labels) + self.penalty
