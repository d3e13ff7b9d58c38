"""The attacks that show in simulated captures, and in what real exporters make of those files."""

import subprocess
import tempfile
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

from experiments.manifest import CLASSES, detect_events
from experiments.program import run
from experiments.service import Event, Watch, named
from experiments.traffic_data import simulate_site

SITES = range(1, 7)
ARGUS_FIELDS = "stime dur proto saddr sport daddr dport state pkts bytes sbytes spkts"
LEAST_SHARE = 0.9  # Of the attacks that the captures give.


def output_of(*arguments: object) -> str:
    words = [str(argument) for argument in arguments]
    return subprocess.run(words, capture_output=True, text=True, check=True).stdout


def detect_text(text: str, folder: Path) -> list[Event]:
    (folder / "flows.csv").write_text(text)
    return detect_events(folder / "flows.csv")


def through_argus(capture: Path, folder: Path, options: str = "") -> list[Event]:
    output_of("argus", "-r", capture, "-w", folder / "argus")
    words = f"-n -u {options} -c , -L0 -s {ARGUS_FIELDS}".split()
    return detect_text(output_of("ra", "-r", folder / "argus", *words), folder)


def through_nfdump(capture: Path, folder: Path, has_flags: bool = True) -> list[Event]:
    output_of("nfpcapd", "-r", capture, "-w", folder)
    text = output_of("nfdump", "-R", folder, "-o", "csv")
    # From 1.7.5 on, the default CSV lacks that column.
    return detect_text(text if has_flags else text.replace(",flg,", ",unread,", 1), folder)


def through_softflowd(capture: Path, folder: Path, options: str) -> list[Event]:
    with Watch(folder, "--netflow", 0) as watch:
        watch.export(capture, *options.split())
        return watch.stop()


EXPORTERS: dict[str, Callable[[Path, Path], list[Event]]] = {
    "Argus": through_argus,
    "Argus, with `-Z b`": partial(through_argus, options="-Z b"),
    "nfpcapd and nfdump": through_nfdump,
    "The same, without TCP flags": partial(through_nfdump, has_flags=False),
    "softflowd, NetFlow 9": partial(through_softflowd, options="-v 9"),
    "softflowd, IPFIX, active timeout of 60 s": partial(
        through_softflowd, options="-v 10 -t maxlife=60"
    ),
}


def main() -> None:
    rows: dict[str, Counter[str]] = {title: Counter() for title in ("The capture", *EXPORTERS)}
    for seed in SITES:
        with tempfile.TemporaryDirectory() as name:
            capture = Path(name) / "site.pcap"
            attacks = simulate_site(Path(name) / "site.log", seed)
            run("simulate", "traffic", "-o", capture, "--seed", seed)
            found = {"The capture": set(named(detect_events(capture)))}
            for title, export in EXPORTERS.items():
                found[title] = set(named(export(capture, Path(tempfile.mkdtemp(dir=name)))))
        for title, incidents in found.items():
            kept = incidents & attacks & found["The capture"]
            rows[title].update(kind for kind, _ in kept)
            rows[title].update(all=len(kept), other=len(incidents - attacks))
    print(f"| Input | {' | '.join(CLASSES)} | All | Other incidents |\n" + "|---" * 8 + "|")
    for title, row in rows.items():
        cells = (str(row[key]) for key in (*CLASSES, "all", "other"))
        print(f"| {title} | {' | '.join(cells)} |")
    if min(row["all"] for row in rows.values()) < LEAST_SHARE * rows["The capture"]["all"]:
        raise SystemExit(f"An exporter gives under {LEAST_SHARE:.0%} of the captures' attacks.")


if __name__ == "__main__":
    main()
