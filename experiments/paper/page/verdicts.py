"""Whether a claim held."""

import math
from dataclasses import dataclass
from typing import Literal

from experiments.paper.page.results import Values


@dataclass(frozen=True)
class Finding:
    text: str
    verdict: Literal["held", "in part", "open", "no"]


@dataclass(frozen=True)
class Gain:
    mean: float
    error: float  # The standard error. It is infinite if neither side has two seeds.

    def __str__(self) -> str:
        return f"{self.mean:+z.2f}" + (f" ± {self.error:.2f}" if math.isfinite(self.error) else "")


def gain(with_it: Values, without: Values) -> Gain:
    """In points. A side with one seed is taken to vary as the other does."""
    variances = [float(side.var(ddof=1)) for side in (with_it, without) if len(side) > 1] or [
        math.inf
    ]
    error = math.sqrt(variances[0] / len(with_it) + variances[-1] / len(without))
    return Gain(100 * float(with_it.mean() - without.mean()), 100 * error)


def gain_finding(found: Gain, claimed: float) -> Finding:
    """It is open where the spread between seeds allows both nothing and half of the claim."""
    if found.mean >= claimed / 2 and found.mean > 2 * found.error:
        return Finding(str(found), "held" if found.mean >= 0.99 * claimed else "in part")
    return Finding(str(found), "no" if found.mean + 2 * found.error < claimed / 2 else "open")


def whether(is_so: bool, text: str) -> Finding:
    return Finding(text, "held" if is_so else "no")


def at_least(value: float, claimed: float, text: str) -> Finding:
    return whether(value >= 0.99 * claimed, text)


def at_most(value: float, claimed: float, text: str) -> Finding:
    return whether(value <= 1.01 * claimed, text)


def cell(finding: Finding | None) -> str:
    return "" if finding is None else f"**{finding.verdict}**: {finding.text}"
