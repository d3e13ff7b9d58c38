"""Follows 50 million simulated flows over 30 days of log time, and watches the memory."""

import argparse
import random
import tempfile
import time
from pathlib import Path

from experiments.program import run
from experiments.service import Watch

DAYS = 30
SITES = 120
START = 1_767_225_600
Row = tuple[float, bytes]  # Seconds into its hour, and the rest of its line.


def site_hours(folder: Path) -> tuple[bytes, list[list[Row]]]:
    """A log's header, and an hour of each of some sites. One in ten is attacked."""
    sites = []
    for seed in range(SITES):
        quiet = ["--no-attacks"] if seed % 10 else []
        run("simulate", "traffic", "-o", folder / "site.log", "--seed", seed, *quiet)
        lines = (folder / "site.log").read_bytes().splitlines(keepends=True)
        rows = [line.split(b"\t", 1) for line in lines if not line.startswith(b"#")]
        sites.append([(float(start) % 3600, rest) for start, rest in rows])
    return b"".join(line for line in lines if line.startswith(b"#")), sites


def hour_of_log(sites: list[list[Row]], hour: int, flows: int) -> bytes:
    """The outside hosts are new in each hour, so that the tables fill."""
    draw = random.Random(hour)
    rows: list[Row] = []
    for site in draw.sample(sites, len(sites)):
        rows += site[: flows - len(rows)]
    start = START + 3600 * hour
    text = b"".join([b"%.6f\t%s" % (start + offset, rest) for offset, rest in sorted(rows)])
    return text.replace(b"\t100.", b"\t%d." % draw.randrange(11, 120))


def megabytes(watch: Watch, key: str) -> float:
    return int(watch.status(key).split()[0]) * 1024 / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--flows", type=int, default=50_000_000)
    each_hour = -(-parser.parse_args().flows // (24 * DAYS))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        header, sites = site_hours(folder)
        log = folder / "conn.log"
        log.write_bytes(header)
        lines, began = header.count(b"\n"), time.monotonic()
        with Watch(folder, "--follow", log) as watch:
            for hour in range(24 * DAYS):
                text = hour_of_log(sites, hour, each_hour)
                watch.wait_for_inputs(lines - 2 * each_hour)
                with log.open("ab") as file:
                    file.write(text)
                lines += text.count(b"\n")
                if hour % 24 < 23:
                    continue
                watch.wait_for_inputs(lines)
                print(f"Day {hour // 24 + 1}: {megabytes(watch, 'VmRSS'):.0f} MB", flush=True)
                log.rename(folder / "conn.log.1")
                log.write_bytes(header)
                lines += header.count(b"\n")
            print(
                f"{24 * DAYS * each_hour:,} simulated flows in {time.monotonic() - began:.0f} s, "
                f"with {watch.metric('incidents_total'):,.0f} incidents. "
                f"Peak memory: {megabytes(watch, 'VmHWM'):.0f} MB."
            )
            watch.stop()
        state = folder / "state/neuropulse.db"
        print(f"The store: {state.stat().st_size / 1e6:.0f} MB.")


if __name__ == "__main__":
    main()
