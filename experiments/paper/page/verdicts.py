"""Whether a claim held."""

import math
from dataclasses import dataclass

from experiments.paper.page.results import Values


@dataclass(frozen=True)
class Finding:
    text: str
    held: bool | None  # None if the spread between seeds leaves it open.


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
    """A gain holds if it is half the claimed one, and two standard errors over nothing."""
    if found.mean >= claimed / 2 and found.mean > 2 * found.error:
        return Finding(str(found), True)
    return Finding(str(found), False if found.mean + 2 * found.error < claimed / 2 else None)


def at_least(value: float, claimed: float, text: str) -> Finding:
    return Finding(text, value >= 0.99 * claimed)


def at_most(value: float, claimed: float, text: str) -> Finding:
    return Finding(text, value <= 1.01 * claimed)


def cell(finding: Finding | None) -> str:
    if finding is None:
        return ""
    word = "open" if finding.held is None else "held" if finding.held else "no"
    return f"**{word}**: {finding.text}"
