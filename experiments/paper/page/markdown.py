"""Figures and tables as text."""

from collections.abc import Iterable, Sequence

from experiments.figures import mean_and_spread
from experiments.paper.page.results import Values


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in (headings, *rows)]
    return "\n".join([lines[0], "|---" * len(headings) + "|", *lines[1:]])


def spread(values: Values, decimals: int) -> str:
    return mean_and_spread(values.tolist(), decimals)


def percent(values: Values, decimals: int = 2) -> str:
    return spread(100 * values, decimals)


def figure(value: float) -> str:
    """Three significant digits, with no exponent."""
    return f"{float(f'{value:.3g}'):,.10f}".rstrip("0").removesuffix(".")
