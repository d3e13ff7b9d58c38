"""The figures of the page. Each function's name is that of its file."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from experiments.continual import METHODS as LEARNING_METHODS
from experiments.continual import summarize
from experiments.paper.measure.problem import FALSE_ALARM_RATES
from experiments.paper.page.results import PAPER_RATE, Results, name_of
from experiments.paper.page.tables import PARTS, PRESETS, TIMED_KINDS
from experiments.paper.page.verdicts import gain
from experiments.paper.plan import ABLATED, FORESTS, MAIN, METHODS, TASKS

# Okabe and Ito's colours, which colour-blind readers can tell apart.
PALETTE = ("#D55E00", "#0072B2", "#56B4E9", "#009E73", "#CC79A7", "#E69F00", "#000000", "#999999")
COLOURS = dict(zip(METHODS, PALETTE, strict=True))
CLAIMED_LOSSES = {"no_rcca": 3.1, "dense_attention": 3.6, "fixed_threshold": 1.8, "snn_only": 6.9}


def panels(count: int, **options: Any) -> tuple[Figure, Any]:
    figure = Figure((9.5, 4), layout="constrained")
    axes = figure.subplots(1, count, squeeze=False, **options)[0]
    for panel in axes:
        panel.spines[["top", "right"]].set_visible(False)
        panel.grid(alpha=0.25)
        panel.set_axisbelow(True)
    return figure, axes


def with_legend(figure: Figure, columns: int = 4) -> Figure:
    handles, labels = figure.axes[0].get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside lower center", ncols=columns, frameon=False)
    return figure


def style(method: str) -> dict[str, str]:
    return {"color": COLOURS[method], "label": name_of(method)}


def curves(results: Results) -> Figure:
    figure, (loss, accuracy) = panels(2)
    for method in [name for name in METHODS if name not in FORESTS]:
        records, losses, accuracies = np.transpose(results.runs[MAIN, method][0]["history"])
        loss.plot(records, losses, ".-", **style(method))
        accuracy.plot(records, 100 * accuracies, ".-", **style(method))
    loss.set(xscale="log", yscale="log", xlabel="Records trained on", ylabel="Training loss")
    accuracy.set(xscale="log", xlabel="Records trained on", ylabel="Validation accuracy, %")
    return with_legend(figure, 3)


def confusion(results: Results) -> Figure:
    figure, axes = panels(2)
    classes = results.classes()
    for panel, preset in zip(axes, PRESETS, strict=True):
        shares = results.recalls(preset)
        panel.grid(visible=False)
        panel.imshow(shares, cmap="Blues", vmin=0, vmax=1)
        for (row, column), share in np.ndenumerate(shares):
            colour = "white" if share > 0.55 else "black"
            panel.text(column, row, f"{share:.3f}", ha="center", va="center", color=colour)
        panel.set_xticks(range(len(classes)), classes)
        panel.set_yticks(range(len(classes)), classes)
        panel.set(title=name_of(preset), xlabel="Predicted", ylabel="True")
    return figure


def roc(results: Results) -> Figure:
    figure, axes = panels(2)
    for panel, scale in zip(axes, ("linear", "log"), strict=True):
        for method in METHODS:
            panel.plot(100 * FALSE_ALARM_RATES, 100 * results.mean(method, "roc"), **style(method))
        panel.set(xscale=scale, xlabel="False alarms, %", ylabel="Attacks detected, %")
    return with_legend(figure)


def f1(results: Results) -> Figure:
    figure, (panel,) = panels(1)
    places = np.arange(len(results.classes()))
    for i, method in enumerate(METHODS):
        panel.bar(places + (i - 3.5) / 10, results.mean(method, "f1"), 0.1, **style(method))
    panel.set_xticks(places, results.classes())
    panel.set(ylabel="F1", ylim=(0, 1))
    return with_legend(figure)


def ablation(results: Results) -> Figure:
    figure, axes = panels(2, sharey=True)
    for panel, problem in zip(axes, ABLATED, strict=True):
        for offset, preset in zip((-0.15, 0.15), PRESETS, strict=True):
            full = results.values(preset, "whole_accuracy", problem)
            changes = {
                place + offset: gain(
                    results.values(f"{preset}+{part}", "whole_accuracy", problem), full
                )
                for place, part in enumerate(PARTS)
                if (problem, f"{preset}+{part}") in results.runs
            }
            errors = [2 * own.error if np.isfinite(own.error) else 0 for own in changes.values()]
            means = [own.mean for own in changes.values()]
            panel.errorbar(means, list(changes), xerr=errors, fmt="o", **style(preset))
        panel.axvline(0, color="black", linewidth=0.8)
        panel.set(title=problem, xlabel="Points of accuracy, ± 2 standard errors")
    claimed = [-CLAIMED_LOSSES.get(part, np.nan) for part in PARTS]
    axes[0].plot(claimed, range(len(PARTS)), "kx", label="The paper's claim")
    axes[0].set_yticks(range(len(PARTS)), list(PARTS.values()))
    axes[0].invert_yaxis()
    return with_legend(figure)


def tasks(results: Results) -> Figure:
    figure, (kept, recall) = panels(2, sharey=True)
    for method, colour in zip(LEARNING_METHODS, PALETTE, strict=False):
        matrices = [run["matrix"] for run in results.runs[TASKS, method]]
        counts = range(2, len(matrices[0]) + 1)
        for panel, key in ((kept, "retention"), (recall, "recall")):
            shares = np.mean([[summarize(own[:n])[key] for n in counts] for own in matrices], 0)
            panel.plot(counts, 100 * shares, color=colour, label=method)
            panel.set(xlabel="Tasks learned", ylabel=f"{key.capitalize()}, %")
    return with_legend(figure, 6)


def power(results: Results) -> Figure:
    figure, axes = panels(2, sharey=True, sharex=True)
    for panel, hardware in zip(axes, ("45nm-int8", "loihi1"), strict=True):
        nanojoules = [1e9 * results.energy(method, hardware) for method in METHODS]
        panel.barh(list(map(name_of, METHODS)), nanojoules, color=PALETTE)
        panel.axvline(0.23e6 / PAPER_RATE, color="black", linestyle=":", label="The paper's claim")
        panel.set(xscale="log", title=hardware, xlabel="Estimated energy for one record, nJ")
    axes[0].invert_yaxis()
    return with_legend(figure)


def trade_off(results: Results) -> Figure:
    figure, axes = panels(2, sharey=True)
    for panel, kind, title in zip(axes, ("batch", "single"), ("In batches", "Alone"), strict=True):
        for method in METHODS:
            accuracies = 100 * results.values(method, "accuracy")
            deviation = accuracies.std(ddof=1) if len(accuracies) > 1 else 0
            time = 1e6 * results.latency[method][kind]
            panel.errorbar(time, accuracies.mean(), deviation, fmt="o", **style(method))
        panel.set(xscale="log", title=title, xlabel="Time for one record, µs")
    axes[0].set_ylabel("Accuracy, %, with its deviation")
    return with_legend(figure)


def growth(results: Results) -> Figure:
    figure, (panel,) = panels(1)
    tokens = np.array([row["tokens"] for row in results.scaling])
    for (kind, name), colour in zip(TIMED_KINDS.items(), PALETTE, strict=False):
        panel.plot(tokens, [1e3 * r[kind] for r in results.scaling], "o-", color=colour, label=name)
    claimed = 1e3 * results.scaling[0]["windowed"] * (tokens / tokens[0]) ** 1.5
    panel.plot(tokens, claimed, "k:", label="N^1.5")
    panel.set(xscale="log", yscale="log", xlabel="Tokens, N", ylabel="Time for one record, ms")
    panel.set_xticks(tokens, list(map(str, tokens)))
    panel.set_xticks([], minor=True)
    return with_legend(figure, 5)


PLOTS = (curves, confusion, roc, f1, ablation, tasks, power, trade_off, growth)
