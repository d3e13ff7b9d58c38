"""Runs the jobs that have no current result. Each result is a file, written whole or not at all."""

import importlib
import json
import multiprocessing
import os
import sys
import traceback
from concurrent.futures import ProcessPoolExecutor, as_completed
from pathlib import Path
from typing import Any

from experiments.paper.plan import Job


def path_of(folder: Path, job: Job) -> Path:
    return folder / "results" / f"{job.name}.json"


def stored(folder: Path, job: Job) -> dict[str, Any] | None:
    path = path_of(folder, job)
    return json.loads(path.read_text()) if path.exists() else None


def run_one(folder: Path, prints: dict[str, str], job: Job) -> tuple[str, str | None]:
    """Returns the job's name, and the failure if there was one."""
    try:
        module = importlib.import_module(f"experiments.paper.measure.{job.module}")
        result = module.measure(folder, **job.arguments)
    except Exception:
        return job.name, traceback.format_exc()
    entry = {"fingerprint": prints[job.name], "result": result}
    path = path_of(folder, job)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.with_suffix(".new").write_text(json.dumps(entry))
    path.with_suffix(".new").replace(path)
    return job.name, None


def run_all(folder: Path, jobs: list[Job], prints: dict[str, str], workers: int) -> bool:
    """Each job has one thread, so no figure depends on the workers. Returns whether all worked."""
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
    done, succeeded = 0, True
    for is_timing, size in ((False, workers), (True, 1)):
        own = [job for job in jobs if job.is_timing == is_timing]
        pool = ProcessPoolExecutor(size, multiprocessing.get_context("spawn"))
        try:
            for future in as_completed([pool.submit(run_one, folder, prints, job) for job in own]):
                name, failure = future.result()
                done += 1
                print(f"{done} of {len(jobs)}: {name} {failure or 'is done'}", file=sys.stderr)
                succeeded &= failure is None
        except BaseException:
            for worker in multiprocessing.active_children():
                worker.kill()
            raise
        finally:
            pool.shutdown(cancel_futures=True)
    return succeeded
