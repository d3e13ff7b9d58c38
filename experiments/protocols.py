"""The splits behind the accuracy figures. Each writes a training file and a test file."""

import itertools
import lzma
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from experiments.program import data_file

NSL_TRAIN = "tables/nsl-kdd/KDDTrain+.txt"
NSL_TEST = "tables/nsl-kdd/KDDTest+.txt"
UNSW = "tables/unsw-nb15/UNSW_NB15_testing-set.csv"
UNSW_TRAIN = "tables/unsw-nb15/UNSW_NB15_training-set.csv"
TON_IOT = "tables/ton-iot/train_test_network.csv.xz"
JAMMING = "tables/5g-jamming/shielding-box.csv"


@dataclass(frozen=True)
class Split:
    train: Path
    test: Path
    label: str | None = None
    ignored: tuple[str, ...] = ()

    @property
    def train_options(self) -> list[str]:
        label = ["--label", self.label] if self.label else []
        return [*label, *(word for name in self.ignored for word in ("--ignore", name))]


def read_lines(name: str) -> list[str]:
    path = data_file(name)
    data = lzma.decompress(path.read_bytes()) if path.suffix == ".xz" else path.read_bytes()
    return data.decode("utf-8-sig").splitlines()


def write_lines(path: Path, lines: Iterable[str]) -> Path:
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return path


def write_split(folder: Path, header: list[str], rows: list[str], is_test: list[bool]) -> Split:
    train = itertools.compress(rows, (not test for test in is_test))
    test = itertools.compress(rows, is_test)
    return Split(
        write_lines(folder / "train.csv", [*header, *train]),
        write_lines(folder / "test.csv", [*header, *test]),
    )


def nsl_official(_folder: Path) -> Split:
    return Split(data_file(NSL_TRAIN), data_file(NSL_TEST))


def nsl_pooled(folder: Path) -> Split:
    rows = read_lines(NSL_TRAIN) + read_lines(NSL_TEST)
    return write_split(folder, [], rows, [i % 5 == 4 for i in range(len(rows))])


def unsw_official(_folder: Path) -> Split:
    train, test = data_file(UNSW_TRAIN), data_file(UNSW)
    if train.stat().st_size < test.stat().st_size:
        raise SystemExit(f"{train} should be the larger of UNSW-NB15's files; swap their names")
    return Split(train, test)


def unsw_grouped(folder: Path) -> Split:
    header, *rows = read_lines(UNSW)
    groups: dict[tuple[str, ...], int] = {}
    numbers = [groups.setdefault(tuple(row.split(",")[1:-2]), len(groups)) for row in rows]
    return write_split(folder, [header], rows, [number % 5 == 4 for number in numbers])


def jamming(folder: Path) -> Split:
    header, *rows = read_lines(JAMMING)
    is_test: list[bool] = []
    for _, run in itertools.groupby(rows, key=lambda row: row.rsplit(",", 1)[1]):
        size = len(list(run))
        is_test += [i >= size - size * 3 // 10 for i in range(size)]
    ignored = ("Cell_ID", "RNTI", "ConnectedTime_min", "Time_Delta")
    return replace(write_split(folder, [header], rows, is_test), label="Jammer_On", ignored=ignored)


PROTOCOLS: dict[str, Callable[[Path], Split]] = {
    "nsl-official": nsl_official,
    "nsl-pooled": nsl_pooled,
    "unsw-official": unsw_official,
    "unsw-grouped": unsw_grouped,
    "jamming": jamming,
}
