"""The stored results, by protocol and method."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from experiments.paper.plan import MAIN
from neuropulse import OPERATIONS, joules

Values = NDArray[np.float64]  # The first axis is the seed.

PAPER_RATE = 2381  # Records a second, for watts.
WHOLE = ", no exit"  # After one of our methods: every record runs through the whole network.
NAMES = {"paper": "NeuroPulse paper", "edge": "NeuroPulse edge", "edge+snn_only": "SNN only"}


def name_of(method: str) -> str:
    plain = method.removesuffix(WHOLE)
    return NAMES.get(plain, plain) + method.removeprefix(plain)


class Results:
    def __init__(self, entries: dict[str, dict[str, Any]]) -> None:
        self.runs: dict[tuple[str, str], list[Any]] = {}
        for name, entry in entries.items():
            problem, method, _ = name.split("/")
            self.runs.setdefault((problem, method), []).append(entry["result"])
        self.problems = list(dict.fromkeys(p for p, method in self.runs if method == "edge"))
        (self.latency,) = self.runs["timing", "latency"]
        (self.scaling,) = self.runs["timing", "scaling"]

    def values(self, method: str, key: str, problem: str = MAIN) -> Values:
        return np.array([run[key] for run in self.runs[problem, method]], np.float64)

    def mean(self, method: str, key: str, problem: str = MAIN) -> Any:
        return self.values(method, key, problem).mean(0)

    def final_loss(self, method: str) -> float:
        """Runs may stop after different rounds."""
        return float(np.mean([run["history"][-1][1] for run in self.runs[MAIN, method]]))

    def classes(self, problem: str = MAIN) -> list[str]:
        return list(self.runs[problem, "edge"][0]["classes"])

    def modules(self, method: str) -> dict[str, Values]:
        """The operations for one record, as means over the seeds."""
        key = "whole_operations" if method.endswith(WHOLE) else "operations"
        runs = [run[key] for run in self.runs[MAIN, method.removesuffix(WHOLE)]]
        return {name: np.mean([run[name] for run in runs], 0) for name in runs[0]}

    def count(self, method: str, kind: str) -> float:
        return float(sum(own[OPERATIONS.index(kind)] for own in self.modules(method).values()))

    def flops(self, method: str) -> float:
        """A product with its sum is two."""
        return self.count(method, "Effective_ACs") + 2 * self.count(method, "Effective_MACs")

    def energy(self, method: str, hardware: str) -> float:
        return float(joules(list(self.modules(method).values()), hardware).sum())

    def recalls(self, method: str) -> Values:
        """The confusion matrix, with each row as shares."""
        confusion = self.mean(method, "confusion")
        return np.asarray(confusion / np.maximum(confusion.sum(1, keepdims=True), 1))

    def exponent(self, kind: str) -> float:
        """Of the time of attention in the number of tokens, by a fit of the logarithms."""
        points = np.log([[row["tokens"], row[kind]] for row in self.scaling])
        return float(np.polyfit(points[:, 0], points[:, 1], 1)[0])
