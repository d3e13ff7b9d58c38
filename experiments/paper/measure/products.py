"""Counts the products of a PyTorch network by the rule of our engine."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils._python_dispatch import TorchDispatchMode


class ProductCounter(TorchDispatchMode):
    """Runs each product again on ones, and on masks of what is not zero."""

    effective = 0.0
    dense = 0.0

    def __torch_dispatch__(self, call: Any, _types: Any, args: Any = (), kwargs: Any = None) -> Any:
        name = call.overloadpacket.__name__
        if name in ("mm", "bmm", "addmm", "baddbmm", "convolution"):

            def total(mark: Any) -> float:
                if name == "convolution":
                    return float(call(mark(args[0]), mark(args[1]), None, *args[3:]).sum())
                return float((mark(args[-2]) @ mark(args[-1])).sum())

            self.effective += total(lambda x: (x != 0).double())
            self.dense += total(lambda x: torch.ones_like(x).double())
        return call(*args, **(kwargs or {}))


def count_products(network: nn.Module, records: Tensor) -> tuple[float, float]:
    """Effective and dense, for one record."""
    # Fused kernels would hide their products. Training mode keeps the Transformer from its own.
    with (
        torch.no_grad(),
        torch.backends.mkldnn.flags(enabled=False, allow_tf32=None),
        sdpa_kernel(SDPBackend.MATH),
        ProductCounter() as counter,
    ):
        network.train()(records)
    return counter.effective / len(records), counter.dense / len(records)
