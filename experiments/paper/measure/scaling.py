"""How the time of attention grows with the tokens."""

import json
import subprocess
import timeit
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch.nn.functional import scaled_dot_product_attention

from experiments.program import PROGRAM


def in_pytorch(tokens: int, seconds: float) -> float:
    attend = partial(scaled_dot_product_attention, *torch.randn(3, 1, 4, tokens, 16))
    runs = max(3, int(seconds / timeit.timeit(attend, number=1)))
    return min(timeit.repeat(attend, number=1, repeat=runs))


def measure(_folder: Path, sizes: list[int], seconds: float) -> list[dict[str, Any]]:
    torch.set_num_threads(1)
    program = PROGRAM.with_name("attention_bench")
    return [
        json.loads(subprocess.check_output([program, str(tokens), str(seconds)]))
        | {"pytorch": in_pytorch(tokens, seconds)}
        for tokens in sizes
    ]
