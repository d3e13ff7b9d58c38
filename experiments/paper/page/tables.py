"""The tables of the page. Each function's name is its place in the template."""

import numpy as np

from experiments.continual import FIGURES
from experiments.continual import METHODS as LEARNING_METHODS
from experiments.paper.page.markdown import figure, percent, spread, table
from experiments.paper.page.results import PAPER_RATE, WHOLE, Results, name_of
from experiments.paper.page.verdicts import gain
from experiments.paper.plan import ABLATED, MAIN, METHODS, TASKS, TRANSFERS
from experiments.paper.transfer import MAPPING
from neuropulse import joules

HARDWARE = ("45nm-int8", "45nm-fp32", "loihi1", "odin")
PRESETS = ("paper", "edge")
PARTS = {
    "no_rcca": "Without RCCA",
    "dense_attention": "Dense attention",
    "exact_top_k": "Exact top-k, with no windows",
    "no_self_attention": "Without self-attention",
    "fixed_threshold": "Fixed threshold",
    "snn_only": "SNN only",
}
TIMED_KINDS = {
    "windowed": "Top-k in windows",
    "exact": "Exact top-k",
    "dense": "Dense",
    "pytorch": "Dense, in PyTorch",
}


def comparison(results: Results, problem: str) -> str:
    if problem not in results.problems:
        return f"`{problem}` was not run, since its training file was absent."
    rows = []
    for method in METHODS:
        own = {
            key: results.values(method, key, problem)
            for key in ("accuracy", "macro_f1", "binary_accuracy", "false_alarms", "auc")
        }
        rows.append(
            [
                name_of(method),
                str(len(own["auc"])),
                percent(own["accuracy"]),
                spread(own["macro_f1"], 3),
                percent(own["binary_accuracy"]),
                percent(own["false_alarms"]),
                spread(own["auc"], 3),
                f"{results.mean(method, 'training_seconds', problem):.1f}",
            ]
        )
    headings = ["Seeds", "Accuracy %", "Macro-F1", "Binary accuracy %", "False alarms %", "AUC"]
    return table([f"`{problem}`", *headings, "Training, s"], rows)


def class_f1(results: Results) -> str:
    rows = [[name_of(m), *(spread(f1, 3) for f1 in results.values(m, "f1").T)] for m in METHODS]
    return table(["F1", *(f"`{name}`" for name in results.classes())], rows)


def ablations(results: Results) -> str:
    columns = [(preset, problem) for preset in PRESETS for problem in ABLATED]

    def change(preset: str, problem: str, ablation: str) -> str:
        if (problem, method := f"{preset}+{ablation}") not in results.runs:
            return ""
        ablated, full = (results.values(m, "whole_accuracy", problem) for m in (method, preset))
        return str(gain(ablated, full)) + (", one seed" if len(ablated) == 1 else "")

    def power(preset: str, ablation: str) -> str:
        if (MAIN, method := f"{preset}+{ablation}") not in results.runs:
            return ""
        ablated, full = (results.energy(m + WHOLE, HARDWARE[0]) for m in (method, preset))
        return f"{ablated / full:.2f}"

    rows = [
        [name, *(change(*c, ablation) for c in columns), *(power(p, ablation) for p in PRESETS)]
        for ablation, name in PARTS.items()
    ]
    in_parts = (
        gain(*(results.values("in-parts", m, problem) for m in ("finetune", "hsc")))
        for problem in ABLATED
    )
    rows.append(["Without HSC, in five parts", "", "", *map(str, in_parts), "", ""])
    headings = [f"`{preset}`, `{problem}`" for preset, problem in columns]
    return table(["Change", *headings, *(f"Energy ratio, `{p}`" for p in PRESETS)], rows)


def retention(results: Results) -> str:
    rows = [
        [f"`{method}`", *(percent(results.values(method, key, TASKS), 1) for key in FIGURES)]
        for method in LEARNING_METHODS
    ]
    return table(["Method", *FIGURES.values()], rows)


def energy(results: Results) -> str:
    rows = [
        [
            name_of(method),
            *(
                f"{results.count(method, kind):,.0f}"
                for kind in ("Effective_ACs", "Effective_MACs")
            ),
            *(figure(1e9 * results.energy(method, hardware)) for hardware in HARDWARE),
            figure(1e3 * PAPER_RATE * results.energy(method, HARDWARE[0])),
        ]
        for method in (*METHODS[:2], "edge" + WHOLE, *METHODS[2:])
    ]
    headings = [*(f"`{name}`, nJ" for name in HARDWARE), f"`{HARDWARE[0]}`, mW"]
    return table(["For one record", "Additions", "Products", *headings], rows)


def modules(results: Results) -> str:
    def cells(preset: str, name: str) -> list[str]:
        counts = results.modules(preset + WHOLE)[name]
        energies = [figure(1e9 * float(joules(counts, chip))) for chip in ("45nm-int8", "loihi1")]
        return [*energies, f"{1e6 * results.latency[preset]['modules'][name]:.2f}"]

    names = [name for name in results.modules("edge") if name != "exits"]
    rows = [[f"`{name}`", *cells("paper", name), *cells("edge", name)] for name in names]
    kinds = ("`45nm-int8`, nJ", "`loihi1`, nJ", "time, µs")
    return table(["Module", *(f"`{preset}`: {kind}" for preset in PRESETS for kind in kinds)], rows)


def costs(results: Results) -> str:
    rows = [
        [
            name_of(method),
            f"{results.mean(method, 'parameters'):,.0f}",
            figure(results.flops(method) / 1e6),
            figure(2 * dense / 1e6) if (dense := results.count(method, "Dense")) else "",
            figure(results.mean(method, "weight_bytes") / 1e6),
            figure(1e6 * results.latency[method]["batch"]),
            figure(1e6 * results.latency[method]["single"]),
        ]
        for method in METHODS
    ]
    headings = ["Parameters", "Effective MFLOPs", "Dense MFLOPs", "Memory, MB"]
    return table(["Method", *headings, "In batches, µs", "One record, µs"], rows)


def scaling(results: Results) -> str:
    rows = [
        [
            *(f"{row[key]:,}" for key in ("tokens", "k", "window")),
            f"{100 * row['recall']:.1f}",
            f"{100 * row['window'] / row['tokens']:.1f}",
            *(figure(1e3 * row[kind]) for kind in TIMED_KINDS),
        ]
        for row in results.scaling
    ]
    rows.append(["Power of N", *[""] * 4, *(f"{results.exponent(k):.2f}" for k in TIMED_KINDS)])
    times = [f"{name}, ms" for name in TIMED_KINDS.values()]
    return table(["N", "k", "Window", "Recall %", "By chance %", *times], rows)


def window_recall(results: Results) -> str:
    rows = []
    for problem in ABLATED:
        recalls = [run["window_recall"] for run in results.runs[problem, "paper"]]
        for block in recalls[0]:
            shares = np.array([own[block] for own in recalls]).T
            rows.append([f"`{problem}`", f"`{block}`", *(percent(own, 1) for own in shares)])
    return table(["Trained on", "Block", "Recall %", "With random windows %"], rows)


def transfer(results: Results) -> str:
    rows = [
        [
            name_of(method),
            *(
                cell
                for problem in TRANSFERS
                for cell in (
                    percent(results.values(method, "accuracy", problem), 1),
                    spread(results.values(method, "auc", problem), 3),
                )
            ),
        ]
        for method in METHODS
    ]
    sizes = [results.mean("edge", "confusion", problem).sum(1) for problem in TRANSFERS]
    guesses = (cell for own in sizes for cell in (f"{100 * own[1] / own.sum():.1f}", "0.500"))
    headings = [f"`{problem}`: {kind}" for problem in TRANSFERS for kind in ("accuracy %", "AUC")]
    return table(["Method", *headings], [*rows, ["Always attack", *guesses]])


def mapping(_results: Results) -> str:
    rows = []
    for name, shared in MAPPING.items():
        rows.append([name, *(f"`{column}`" for column in shared.columns), shared.note])
        for term, words in (shared.categories or {}).items():
            if words[0] != words[1]:
                rows.append([f"{name}: {term}", *(own.replace(" ", ", ") for own in words), ""])
        if same := [term for term, (a, b) in (shared.categories or {}).items() if a == b]:
            rows.append([f"{name}: each as it is", ", ".join(same), ", ".join(same), ""])
    return table(["Feature", "NSL-KDD", "UNSW-NB15", "Note"], rows)


TABLES = (
    class_f1,
    ablations,
    retention,
    energy,
    modules,
    costs,
    scaling,
    window_recall,
    transfer,
    mapping,
)
