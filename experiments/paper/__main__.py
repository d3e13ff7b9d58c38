"""Runs the paper's experiments, and writes a page with their tables and figures.

A run that was stopped goes on where it was. A job runs again if its code, its settings or its rows
have changed.
"""

import argparse
import os
import sys
from fnmatch import fnmatchcase
from pathlib import Path

from experiments.paper import data, fingerprint, plan, runner
from experiments.paper.measure.problem import keep
from experiments.paper.page.results import Results
from experiments.paper.page.writer import write_page
from experiments.program import ROOT, MissingDataError


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("./dev paper", description=__doc__)
    parser.add_argument("--quick", action="store_true", help="tiny models on generated data")
    parser.add_argument("--folder", type=Path, help="for the results (default: build/paper)")
    parser.add_argument("--page", type=Path, help="default: paper.md in that folder")
    parser.add_argument("--workers", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument(
        "--only", nargs="+", default=["*"], metavar="PATTERN", help="jobs, as in 'nsl-*/edge/1'"
    )
    parser.add_argument(
        "--page-only", action="store_true", help="use the stored results, current or not"
    )
    arguments = parser.parse_args()
    if arguments.workers < 1:
        parser.error("--workers must be 1 or more")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    folder = arguments.folder or ROOT / "build" / ("paper-quick" if arguments.quick else "paper")
    rows = data.load(arguments.quick)
    budget = plan.QUICK if arguments.quick else plan.FULL
    jobs = list(plan.jobs(list(rows), budget))
    prints = fingerprint.of_jobs(jobs, rows)

    def is_due(job: plan.Job) -> bool:
        entry = runner.stored(folder, job)
        return entry is None or (
            entry["fingerprint"] != prints[job.name] and not arguments.page_only
        )

    chosen = [job for job in jobs if any(fnmatchcase(job.name, one) for one in arguments.only)]
    if not chosen:
        raise SystemExit(f"No job has such a name. One is {jobs[0].name}.")
    if not arguments.page_only:
        needed = {name for job in chosen for name in (job.name, *job.needs)}
        due = [job for job in jobs if job.name in needed and is_due(job)]
        print(f"{len(due)} of {len(jobs)} jobs are to run.", file=sys.stderr)
        for name, own in rows.items():
            keep(folder, name, own)
        if not runner.run_all(folder, due, prints, arguments.workers):
            raise SystemExit("Some jobs failed. The results of the others are kept.")
        if fingerprint.of_jobs(jobs, rows) != prints:
            raise SystemExit("The code changed during the run. Run again for the jobs that use it.")
    if left := sum(map(is_due, jobs)):
        print(f"The page needs {left} more jobs.", file=sys.stderr)
        raise SystemExit(1 if arguments.page_only else 0)

    page = arguments.page or folder / "paper.md"
    entries = {job.name: entry for job in jobs if (entry := runner.stored(folder, job))}
    write_page(Results(entries), budget, page)
    print(page)


if __name__ == "__main__":
    try:
        main()
    except MissingDataError as error:
        raise SystemExit(f"{error}, or use --quick") from None
    except KeyboardInterrupt:
        raise SystemExit("Stopped. The same command goes on from here.") from None
