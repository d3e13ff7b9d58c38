"""Figures as they stand in the docs."""

import statistics


def mean_and_spread(values: list[float], decimals: int) -> str:
    mean = f"{statistics.mean(values):.{decimals}f}"
    return f"{mean} ± {statistics.stdev(values):.{decimals}f}" if len(values) > 1 else mean
