"""The paper's experiments: their arithmetic, and the whole command in its quick mode."""

import json
import os
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from experiments.paper import transfer
from experiments.paper.measure.ours import recall
from experiments.paper.measure.problem import Problem, score
from experiments.paper.page.results import Results
from experiments.paper.page.verdicts import gain, gain_finding
from experiments.program import ROOT


@pytest.mark.parametrize(
    ("with_it", "without", "verdict"),
    [
        ([0.82, 0.83, 0.84], [0.77, 0.78, 0.79], "held"),
        ([0.80, 0.81, 0.82], [0.77, 0.78, 0.79], "in part"),
        ([0.800, 0.801, 0.802], [0.800, 0.801, 0.802], "no"),
        ([0.78, 0.81, 0.84], [0.78], "open"),
        ([0.9], [0.1], "open"),
    ],
)
def test_a_gain_is_judged_with_the_spread_of_its_seeds(with_it, without, verdict):
    assert gain_finding(gain(np.array(with_it), np.array(without)), 4).verdict == verdict


def test_seeds_may_stop_after_different_rounds():
    histories = {1: [[10, 0.5, 0.9]], 2: [[10, 0.5, 0.9], [20, 0.1, 0.9]]}
    entries = {f"nsl-official/edge/{s}": {"result": {"history": h}} for s, h in histories.items()}
    entries |= {f"timing/{name}/1": {"result": {}} for name in ("latency", "scaling")}
    assert Results(entries).final_loss("edge") == pytest.approx(0.3)


def test_scores_match_a_case_worked_out_on_paper():
    rows, labels = pd.DataFrame({"x": range(4)}), np.array([0, 0, 1, 2])
    probabilities = np.array([[0.9, 0.1, 0], [0.3, 0.7, 0], [0.4, 0.6, 0], [0.1, 0.8, 0.1]])
    result = score(Problem(rows, labels, rows, labels, ["a", "b", "c"]), probabilities)
    figures = [result[key] for key in ("accuracy", "binary_accuracy", "false_alarms", "auc")]
    assert figures == [0.5, 0.75, 0.5, 0.75]
    assert result["f1"] == pytest.approx([2 / 3, 0.5, 0])


def test_recall_leaves_out_silent_queries_and_counts_ties():
    inputs = np.array([[1, -1, 0, 0], [3, 2, 2, 1], [0, 0, 0, 0]]).reshape(1, 3, 1, 4, 1)
    allowed = np.array([[1, 0, 1, 0], [1, 1, 0, 0], [0, 0, 1, 1], [0, 0, 1, 1]], bool)
    assert recall(inputs, allowed) == 0.75


def test_one_flow_looks_the_same_from_both_data_sets():
    records = (
        [2, "udp", "domain_u", "S0", 60, 0, 0],
        [2.7, "udp", "dns", "INT", 60, 0, 0],
    )
    nsl, unsw = (
        pd.DataFrame([record], columns=[s.columns[side] for s in transfer.MAPPING.values()])
        for side, record in enumerate(records)
    )
    for side, rows in enumerate((nsl, unsw)):
        common = transfer.in_common_terms(rows, side)
        assert list(common.iloc[0]) == [2, "udp", "dns", "unanswered", 60, 0, 0]


@pytest.mark.slow
def test_products_of_the_baselines_match_their_formulas():
    import torch

    from experiments.paper.measure.architectures import ARCHITECTURES
    from experiments.paper.measure.products import count_products

    torch.manual_seed(1)
    records = torch.tensor([[0.5, 0, 1, 2, 3, 1]])
    counts = {
        name: count_products(make(5, [4], 2), records) for name, make in ARCHITECTURES.items()
    }
    assert {name: dense for name, (_, dense) in counts.items()} == {
        "Transformer-IDS": 2 * 6 * (4 * 32 * 32 + 2 * 32 * 64 + 2 * 6 * 32) + 32 * 2,
        "CNN-BiLSTM": (6 * 3 - 2) * 16 * 64 + 2 * 3 * 4 * 48 * (64 + 48) + 96 * 2,
        "MLP": 9 * 256 + 256 * 128 + 128 * 2,
    }
    assert 5 * 256 < counts["MLP"][0] < 0.7 * counts["MLP"][1]


@pytest.mark.slow
def test_the_quick_run_resumes_and_writes_its_page(tmp_path):
    def run(*options):
        command = [sys.executable, "-m", "experiments.paper", "--quick", "--folder", tmp_path]
        environment = os.environ | {"PYTHONPATH": "python", "NEUROPULSE_DATA": str(tmp_path)}
        done = subprocess.run(
            [*command, *options], cwd=ROOT, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return [int(count) for count in done.stderr.split()[:3:2]]

    chosen, total = run("--only", "*/edge/1")
    assert (chosen, (tmp_path / "paper.md").exists()) == (7, False)
    stale = tmp_path / "results" / "jamming" / "edge" / "1.json"
    entry = json.loads(stale.read_text())
    stale.write_text(json.dumps({"fingerprint": "of other code"}))
    assert run() == [total - 6, total]
    assert json.loads(stale.read_text())["result"]["confusion"] == entry["result"]["confusion"]

    page = (tmp_path / "paper.md").read_text()
    assert "generated data" in page.split("\n\n")[1]
    assert not re.search(r"\b(nan|inf)\b", page)
    figures = re.findall(r"!\[.*\]\((.*)\)", page)
    assert [(tmp_path / name).exists() for name in figures] == [True] * 9
