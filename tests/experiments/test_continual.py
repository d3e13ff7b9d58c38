"""The continual protocols' arithmetic and their runner."""

import pytest

from experiments.continual import Recipe, run_sequence, summarize
from experiments.protocols import NSL_TRAIN
from experiments.tasks import SOURCES, by_label, draw_tasks
from tests.cli.network import write


@pytest.fixture(scope="module")
def source(folder):
    rows = write(folder / "tasks.csv", web=5000, scan=900, flood=100, tunnel=40)
    header, *lines = rows.read_text().splitlines()
    return by_label(header, lines, "label", "normal")


def test_figures_match_a_case_worked_out_by_hand():
    figures = summarize([[0.8], [0.9, 1.0], [0.6, 0.75, 0.3]])
    assert figures == pytest.approx({"retention": 0.75, "recall": 0.55, "forgetting": 0.275})


def test_tasks_have_the_protocols_sizes_and_share_no_row(source):
    tasks, benign = draw_tasks(source, 1)
    sizes = {task.test.name: (len(task.training), len(task.test.rows)) for task in tasks}
    assert sizes == {"scan": (1500, 200), "flood": (1075, 25), "tunnel": (1030, 10)}
    used = [id(row) for task in tasks for row in task.training + task.test.rows]
    assert len({*used, *map(id, benign.rows)}) == len(used) + 2000


@pytest.mark.heavy
def test_default_method_keeps_what_fine_tuning_forgets(source, quick):
    kept, lost = (
        run_sequence(source, Recipe(method, settings=quick[1].read_text()), 1)
        for method in ("hsc+replay", "finetune")
    )
    assert [len(row) for row in kept["matrix"]] == [1, 2, 3]
    assert kept["recall"] > 0.9 > 0.7 > lost["recall"]
    assert (kept["blocked"], len(lost["blocked"]) > 0) == ({}, True)


@pytest.mark.parametrize(("name", "tasks"), [("variants-50", 50), ("types-20", 20)])
def test_nsl_kdd_gives_the_protocols_tasks(public, name, tasks):
    public(NSL_TRAIN)
    groups = SOURCES[name]().attacks
    assert len(groups) == tasks
    assert min(len(group.rows) for group in groups) >= 20
