"""The task sequences of the continual-learning protocols."""

import csv
import random
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from experiments.protocols import NSL_TEST, NSL_TRAIN, TON_IOT, UNSW, read_lines

MOST_TEST_ROWS = 200
MOST_TRAINING_ROWS = 500
BENIGN_ROWS_IN_TASK = 1000
BENIGN_TEST_ROWS = 2000

NSL_HEADER = ",".join([*(f"feature{i}" for i in range(1, 42)), "label"])
NSL_FAMILIES = {
    "dos": "apache2 back land mailbomb neptune pod processtable smurf teardrop udpstorm",
    "probe": "ipsweep mscan nmap portsweep saint satan",
    "r2l": "ftp_write guess_passwd imap multihop named phf sendmail snmpgetattack snmpguess spy "
    "warezclient warezmaster worm xlock xsnoop",
    "u2r": "buffer_overflow httptunnel loadmodule perl ps rootkit sqlattack xterm",
}
NSL_FAMILY = {kind: family for family, kinds in NSL_FAMILIES.items() for kind in kinds.split()}


@dataclass(frozen=True)
class Group:
    """Lines of a table, which all have one label."""

    name: str
    label: str
    rows: list[str]


@dataclass(frozen=True)
class Source:
    header: str
    benign: Group
    attacks: list[Group]


@dataclass(frozen=True)
class Task:
    training: list[str]
    test: Group


def nsl_cells() -> list[list[str]]:
    return [line.split(",")[:42] for line in read_lines(NSL_TRAIN) + read_lines(NSL_TEST)]


def by_label(header: str, lines: list[str], column: str, benign: str, fewest: int = 1) -> Source:
    rows = defaultdict(list)
    for line, cells in zip(lines, csv.DictReader([header, *lines]), strict=True):
        rows[cells[column]].append(line)
    groups = {label: Group(label, label, rows[label]) for label in sorted(rows)}
    return Source(header, groups.pop(benign), [g for g in groups.values() if len(g.rows) >= fewest])


def types_20() -> Source:
    return by_label(NSL_HEADER, [",".join(row) for row in nsl_cells()], "label", "normal", 100)


def variants_50() -> Source:
    benign, variants = [], defaultdict(list)
    for *features, kind in nsl_cells():
        if kind == "normal":
            benign.append(",".join([*features, kind]))
        else:
            variants[kind, features[1], features[2]].append(",".join([*features, NSL_FAMILY[kind]]))
    taken: Counter[str] = Counter()
    groups = []
    for key, rows in sorted(variants.items(), key=lambda item: (-len(item[1]), item[0])):
        taken[key[0]] += 1
        if len(rows) >= 20 and taken[key[0]] <= 10:
            groups.append(Group("/".join(key), NSL_FAMILY[key[0]], rows))
    return Source(NSL_HEADER, Group("normal", "normal", benign), groups[:50])


def unsw_classes() -> Source:
    header, *lines = read_lines(UNSW)
    return by_label(header, lines, "attack_cat", "Normal")


def ton_iot_classes() -> Source:
    header, *lines = read_lines(TON_IOT)
    return by_label(header, lines, "type", "normal")


SOURCES: dict[str, Callable[[], Source]] = {
    "variants-50": variants_50,
    "types-20": types_20,
    "unsw-classes": unsw_classes,
    "ton-iot-classes": ton_iot_classes,
}


def draw_tasks(source: Source, seed: int) -> tuple[list[Task], Group]:
    """The tasks in the seed's order, and the benign test rows. No row is used twice."""
    generator = random.Random(seed)

    def shuffled(rows: list[str]) -> list[str]:
        return generator.sample(rows, len(rows))

    benign = shuffled(source.benign.rows)
    tasks = []
    for group in generator.sample(source.attacks, len(source.attacks)):
        rows = shuffled(group.rows)
        held = min(len(rows) // 4, MOST_TEST_ROWS)
        training = rows[held : held + MOST_TRAINING_ROWS]
        training += [benign.pop() for _ in range(BENIGN_ROWS_IN_TASK)]
        tasks.append(Task(shuffled(training), Group(group.name, group.label, rows[:held])))
    return tasks, Group(source.benign.name, source.benign.label, benign[:BENIGN_TEST_ROWS])
