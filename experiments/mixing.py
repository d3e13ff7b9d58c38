"""Moves a real attack onto a host that browses, so that it has to be found among other traffic."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from experiments.manifest import Case, Row, cases, rows_of, write_rows
from experiments.relation_records import bare_log, without_names

BACKGROUND = "huntress-browsing"
ENDS = ("id.orig_h", "id.orig_p", "id.resp_h", "id.resp_p")


@dataclass(frozen=True)
class Scene:
    """The files in which `case` is to be found."""

    case: Case
    files: tuple[Path, ...]

    @property
    def arguments(self) -> list[object]:
        return [*self.files, *self.case.options]


def own_rows(case: Case, rows: list[Row]) -> list[Row]:
    """The attack's flows with their events, and the suspect's lookups of its servers."""

    def ends(row: Row) -> tuple[object, ...]:
        return tuple(row[key] for key in ENDS)

    def is_own_lookup(row: Row) -> bool:
        named = [row.get("query", ""), *row.get("answers", ())]
        return row["id.orig_h"] in case.suspects and any(map(case.lists, named))

    own = {ends(row) for row in rows if "_path" not in row and case.has(row)}
    lookups = {ends(row) for row in rows if row.get("_path") == "dns" and is_own_lookup(row)}
    return [
        row
        for row in rows
        if ends(row) in own or (ends(row) in lookups and ("_path" not in row or is_own_lookup(row)))
    ]


def move(case: Case, rows: list[Row], host: str, start: float) -> list[Row]:
    shift = start - min((row["ts"] for row in rows), default=0)
    return [
        row | {"ts": round(row["ts"] + shift, 6), "id.orig_h": host}
        for row in rows
        if row["id.orig_h"] in case.suspects
    ]


@cache
def background() -> tuple[Case, str, float]:
    """With its main host, and the time by which that has begun a quarter of its flows."""
    case = next(case for case in cases() if case.recording == BACKGROUND)
    flows = rows_of("flows", case.path)
    ((host, _),) = Counter(flow["id.orig_h"] for flow in flows).most_common(1)
    times = sorted(flow["ts"] for flow in flows if flow["id.orig_h"] == host)
    return case, host, times[len(times) // 4]


def mix(case: Case, folder: Path) -> dict[bool, Scene]:
    """With and without names."""
    browsing, host, start = background()
    rows = move(case, own_rows(case, rows_of("flows", case.path, "--events")), host, start)
    moved = replace(case, suspects=(host,), home=(host,) if case.home else ())
    stem = f"mixed-{cases().index(case)}"
    named = write_rows(folder / f"{stem}.json", rows)
    bare = write_rows(folder / f"{stem}.bare.json", without_names(rows))
    return {
        True: Scene(moved, (browsing.path, named)),
        False: Scene(moved, (bare_log(browsing, folder), bare)),
    }
