"""The part of the cross-validation that is about command and control, with its baselines."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from experiments import relation_network
from experiments.figures import mean_and_spread
from experiments.manifest import IOT_NETWORKS, Case, cases, detect, rows_of
from experiments.mixing import Scene, mix
from experiments.relation_network import Teacher, fit_teacher
from experiments.relation_records import (
    bare_log,
    names_target,
    read_records,
    recorded_records,
    write_lists,
)
from experiments.relation_teacher import fitters

TOP = 5
Counts = dict[tuple[str, bool], Counter[str]]  # For each model, with and without names.


@dataclass(frozen=True)
class Program:
    """Answers by running the program with a model."""

    model: Path

    def finds(self, scene: Scene) -> bool:
        return any(map(scene.case.is_found_by, detect(*scene.arguments, "-m", self.model)))

    def ranks_high(self, scene: Scene) -> bool:
        top = rows_of("hunt", *scene.arguments, "-m", self.model, "--json", "--top", TOP)
        return any(
            row["source"] in scene.case.suspects
            and any(map(scene.case.lists, [row["target"], row.get("name", ""), *row["addresses"]]))
            for row in top
        )


class RelationTrials:
    """Trains the relation network and its baselines without one fold after another, and counts."""

    def __init__(self, folder: Path, seed: int) -> None:
        self.folder, self.seed = folder, seed
        self.lists = write_lists(folder / "lists")
        self.simulated = relation_network.simulated_rows(self.lists, seed)
        self.records = recorded_records(self.lists, folder)
        self.fitters = fitters(self.simulated, seed)
        self.teachers: dict[str, Teacher] = {}
        self.counts: Counts = defaultdict(Counter)

    def fit_teachers(self, fold: list[Case]) -> None:
        training = [case for case in cases() if case not in fold]
        self.teachers = {
            name: fit_teacher(fit, self.records, training, self.seed)
            for name, fit in self.fitters.items()
        }

    def train(self, model: Path) -> None:
        teacher = self.teachers["Teacher"]
        relation_network.train(self.simulated, teacher, self.lists, model, self.seed)

    def examine(self, case: Case, model: Path) -> None:
        mixes = mix(case, self.folder) if case.attack == "c2" else {}
        for has_names in (True, False):
            alone = Scene(case, (case.path if has_names else bare_log(case, self.folder),))
            is_own = self.records["recording"] == case.recording
            records = self.records[is_own & (self.records["has_names"] == has_names)]
            if case.attack == "benign":
                self.count_false(alone, has_names, records, model)
            elif case.attack == "c2":
                self.count_found(alone, mixes[has_names], has_names, records, Program(model))

    def count_false(
        self, scene: Scene, has_names: bool, records: pd.DataFrame, model: Path
    ) -> None:
        incidents = detect(*scene.arguments, "-m", model)
        counts = self.counts["NeuroPulse", has_names]
        counts["hosts"] += len({incident.suspect for incident in incidents})
        counts["incidents"] += len(incidents)
        counts["incidents without IoT"] += len(incidents) * (scene.case.network not in IOT_NETWORKS)
        for name, teacher in self.teachers.items():
            self.counts[name, has_names]["hosts"] += alerts(teacher, records)["source"].nunique()

    def count_found(
        self, alone: Scene, mixed: Scene, has_names: bool, records: pd.DataFrame, program: Program
    ) -> None:
        self.counts["NeuroPulse", has_names].update(
            found=program.finds(alone), mixed=program.finds(mixed), hunt=program.ranks_high(mixed)
        )
        among = read_records(mixed.files[0], self.lists, *mixed.arguments[1:])
        last = among[among["is_last"] == 1]
        for name, teacher in self.teachers.items():
            top = last.assign(margin=teacher.margins(last)).nlargest(TOP, "margin")
            self.counts[name, has_names].update(
                found=int(names_target(alone.case, alerts(teacher, records)).any()),
                mixed=int(names_target(mixed.case, alerts(teacher, among)).any()),
                hunt=int(names_target(mixed.case, top).any()),
            )


def alerts(teacher: Teacher, records: pd.DataFrame) -> pd.DataFrame:
    judged = records[records["is_last"] == 0]
    return judged if judged.empty else judged[teacher.margins(judged) > 0]


def print_table(runs: list[Counts]) -> None:
    def cell(key: tuple[str, bool], figure: str, divisor: float = 1, digits: int = 1) -> str:
        return mean_and_spread([run[key][figure] / divisor for run in runs], digits)

    total = sum(case.attack == "c2" for case in cases())
    print(f"| Model | Names | C2 found, of {total} | When mixed | In the top {TOP} | False hosts |")
    print("|---" * 6 + "|")
    for key in sorted(runs[0], key=lambda key: (not key[1], key[0] != "NeuroPulse")):
        cells = [cell(key, figure) for figure in ("found", "mixed", "hunt", "hosts")]
        print(f"| {key[0]} | {'With' if key[1] else 'Without'} | {' | '.join(cells)} |")
    clean = [case for case in cases() if case.attack == "benign"]
    others = [case for case in clean if case.network not in IOT_NETWORKS]
    for figure, group in (("incidents", clean), ("incidents without IoT", others)):
        days = sum(case.host_days for case in group)
        rate = cell(("NeuroPulse", True), figure, days, 3)
        count = cell(("NeuroPulse", True), figure)
        print(f"False {figure}: {count}, or {rate} for each of {days:.0f} host-days")
