"""Each claim in the paper's text, against our figure for one preset."""

from collections.abc import Iterator

import numpy as np

from experiments.paper.page import verdicts
from experiments.paper.page.markdown import figure, percent, table
from experiments.paper.page.results import PAPER_RATE, WHOLE, Results
from experiments.paper.page.verdicts import Finding, at_least, at_most, gain, gain_finding, whether
from experiments.paper.plan import MAIN, TASKS
from neuropulse import joules

Row = tuple[str, str, Finding | None]  # The claim, the protocol, and what we found.

RIVALS = ("Transformer-IDS", "CNN-BiLSTM")
ON_MAIN = f"`{MAIN}`"


def accuracy_claims(results: Results, preset: str) -> Iterator[Row]:
    for problem in results.problems:
        claimed = {"nsl": 94.3, "unsw": 93.8}.get(problem.split("-")[0])
        if claimed and "-to-" not in problem:
            values = results.values(preset, "accuracy", problem)
            name = "NSL-KDD" if problem.startswith("nsl") else "UNSW-NB15"
            found = at_least(100 * values.mean(), claimed, percent(values))
            yield f"{claimed}% accuracy on {name}", f"`{problem}`", found
    binary = results.values(preset, "binary_accuracy", "unsw-grouped")
    found = at_least(100 * binary.mean(), 93.8, percent(binary))
    yield "The same, if its task is attack or benign", "`unsw-grouped`", found
    lead = gain(results.values(preset, "accuracy"), results.values(RIVALS[0], "accuracy"))
    yield "1.9 points more than Transformer-IDS", ON_MAIN, gain_finding(lead, 1.9)

    others = (*RIVALS, f"{preset}+snn_only")
    own, *losses = (results.final_loss(method) for method in (preset, *others))
    found = whether(own < min(losses), f"{own:.4f} against {min(losses):.4f}")
    yield (
        "The lowest final training loss, of four with Transformer-IDS, CNN-BiLSTM and SNN only",
        ON_MAIN,
        found,
    )
    auc, *aucs = (results.mean(method, "macro_auc") for method in (preset, *others))
    yield "AUC 0.987", f"{ON_MAIN}, mean over classes", at_least(auc, 0.987, f"{auc:.3f}")
    found = whether(auc > max(aucs), f"{auc:.3f} against {max(aucs):.3f}")
    yield "The highest AUC of the four", "The same", found

    classes = results.classes()
    for name, claimed in {"normal": 0.989, "dos": 0.994, "u2r": 0.952}.items():
        recall = results.recalls(preset).diagonal()[classes.index(name)]
        yield f"Recall {claimed} for `{name}`", ON_MAIN, at_least(recall, claimed, f"{recall:.3f}")
    f1, *rest = (results.mean(method, "f1") for method in (preset, *others))
    u2r, wins = f1[classes.index("u2r")], int(np.sum(f1 >= np.max(rest, 0)))
    yield "F1 0.885 for `u2r`", ON_MAIN, at_least(u2r, 0.885, f"{u2r:.3f}")
    found = whether(wins == len(f1), f"in {wins} of {len(f1)}")
    yield "The highest F1 of the four in every class", ON_MAIN, found


def ablation_claims(results: Results, preset: str) -> Iterator[Row]:
    full = results.values(preset, "whole_accuracy")
    for part, ablation, claimed in (
        ("Attention as a whole", "snn_only", 6.9),
        ("RCCA", "no_rcca", 3.1),
        ("Sparse attention, against dense,", "dense_attention", 3.6),
        ("The adaptive threshold", "fixed_threshold", 1.8),
    ):
        found = gain(full, results.values(f"{preset}+{ablation}", "whole_accuracy"))
        yield f"{part} adds {claimed} points", ON_MAIN, gain_finding(found, claimed)
    found = gain(results.values("in-parts", "hsc"), results.values("in-parts", "finetune"))
    finding = gain_finding(found, 0.5) if preset == "edge" else None
    yield "HSC adds 0.5 points", f"{ON_MAIN}, in five parts", finding


def learning_claims(results: Results, preset: str) -> Iterator[Row]:
    def if_run(finding: Finding) -> Finding | None:
        return finding if preset == "edge" else None

    hsc, default = (results.values(m, "retention", TASKS) for m in ("hsc", "hsc+replay"))
    found = at_least(100 * hsc.mean(), 97.1, percent(hsc, 1))
    yield "HSC retains 97.1% after 50 tasks", f"`{TASKS}`", if_run(found)
    found = at_least(100 * default.mean(), 97.1, percent(default, 1))
    yield "The same with our replay added", f"`{TASKS}`", if_run(found)
    for name, method, claimed in (
        ("EWC", "ewc", 12.3),
        ("replay", "replay", 18.9),
        ("fine-tuning", "finetune", 42.5),
    ):
        found = gain_finding(gain(hsc, results.values(method, "retention", TASKS)), claimed)
        yield f"HSC retains {claimed} points more than {name}", f"`{TASKS}`", if_run(found)

    moved, plain = (
        results.values(m, "accuracy", "unsw-to-nsl") for m in (preset, f"{preset}+snn_only")
    )
    found = at_least(100 * moved.mean(), 84.1, percent(moved))
    yield "84.1% from UNSW-NB15 to NSL-KDD", "`unsw-to-nsl`", found
    yield "10.9 points more than SNN only there", "The same", gain_finding(gain(moved, plain), 10.9)


def energy_claims(results: Results, preset: str) -> Iterator[Row]:
    for hardware in ("45nm-int8", "loihi1"):
        own, where = results.energy(preset, hardware), f"Estimate, `{hardware}`"
        milliwatts = 1e3 * own * PAPER_RATE
        found = at_most(milliwatts, 0.23, f"{figure(milliwatts)} mW")
        yield f"0.23 mW at {PAPER_RATE:,} records/s", where, found
        for rival, claimed in zip(RIVALS, (12.1, 13.6), strict=True):
            ratio = results.energy(rival, hardware) / own
            found = at_least(ratio, claimed, f"{figure(ratio)} times")
            yield f"{rival} takes {claimed} times its power", where, found
    where, own = "Estimate, `45nm-int8`, no exit", results.energy(preset + WHOLE, "45nm-int8")
    ratio = results.energy(f"{preset}+dense_attention{WHOLE}", "45nm-int8") / own
    yield (
        "Dense attention takes 2.26 times the power",
        where,
        at_least(ratio, 2.26, f"{figure(ratio)} times"),
    )
    modules = results.modules(preset + WHOLE)
    share = 100 * float(joules(modules["encoder"], "45nm-int8")) / own
    yield "The encoder takes under 3% of it", where, at_most(share, 3, f"{figure(share)}%")
    rates = [own[0] / own[1] for name, own in modules.items() if name.startswith("spiking")]
    text = " and ".join(f"{rate:.3f}" for rate in rates)
    yield (
        "Firing rates of 0.05 to 0.15",
        ON_MAIN,
        whether(all(0.05 <= r <= 0.15 for r in rates), text),
    )


def cost_claims(results: Results, preset: str) -> Iterator[Row]:
    millions = results.mean(preset, "parameters") / 1e6
    found = at_most(millions, 2.14, f"{figure(millions)} M")
    yield "2.14 M parameters, 8.6 MB", "We sized `paper` to this", found
    millions = results.flops(preset) / 1e6
    yield "38.4 M FLOPs", "Effective", at_most(millions, 38.4, f"{figure(millions)} M")
    milliseconds = 1e3 * results.latency[preset]["single"]
    found = at_most(milliseconds, 0.42, f"{figure(milliseconds)} ms")
    yield "0.42 ms a record, on a neuromorphic chip", "One CPU core", found
    for rival, claimed in zip(RIVALS, (5.1, 4.4), strict=True):
        ratio = results.latency[rival]["batch"] / results.latency[preset]["batch"]
        found = at_least(ratio, claimed, f"{figure(ratio)} times")
        yield f"{rival} takes {claimed} times as long", "One CPU core, in batches", found
    power = results.exponent("windowed")
    scaling = at_most(power, 1.5, f"N^{power:.2f}") if preset == "paper" else None
    yield "Attention takes time N^1.5", "[Windows](#hashed-windows)", scaling


def claims_table(results: Results) -> str:
    groups = (accuracy_claims, ablation_claims, learning_claims, energy_claims, cost_claims)
    rows = [
        [claim, protocol, verdicts.cell(paper), verdicts.cell(edge)]
        for group in groups
        for (claim, protocol, paper), (_, _, edge) in zip(
            group(results, "paper"), group(results, "edge"), strict=True
        )
    ]
    rows += [
        ["4.2 points more than TASNN in transfer", "Not run: no public specification", "", ""],
        ["Its power model is within 8% of Loihi", "Not run: we have no such chip", "", ""],
    ]
    return table(["The paper's claim", "Our protocol", "`paper` preset", "`edge` preset"], rows)
