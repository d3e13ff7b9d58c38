"""What a result depends on, so that a resumed run never keeps one that is out of date."""

import functools
import hashlib
import importlib.metadata
import json
import re
from collections.abc import Iterable
from pathlib import Path

from pandas.util import hash_pandas_object

import neuropulse
from experiments.paper.measure.problem import Problem
from experiments.paper.plan import Job
from experiments.program import PROGRAM, ROOT
from experiments.tasks import Source

LIBRARIES = ("torch", "xgboost", "lightgbm")
PROGRAMS = {  # That a module runs.
    "experiments.program": PROGRAM,
    "experiments.paper.measure.scaling": PROGRAM.with_name("attention_bench"),
}


def digest(parts: Iterable[bytes | str]) -> str:
    whole = hashlib.sha256()
    for part in parts:
        whole.update(hashlib.sha256(part.encode() if isinstance(part, str) else part).digest())
    return whole.hexdigest()


def of_data(data: Problem | Source) -> str:
    if isinstance(data, Source):
        return digest([repr(data)])
    labels = (data.train_labels.tobytes(), data.test_labels.tobytes(), repr(data.classes))
    hashes = (hash_pandas_object(rows).to_numpy().tobytes() for rows in (data.train, data.test))
    return digest([*hashes, *labels, repr(list(data.train))])


@functools.cache
def of_code(module: str) -> str:
    """Of a module and all that it imports: ours by content, and a baseline's library by version."""
    if module in LIBRARIES:
        return importlib.metadata.version(module)
    if module == "neuropulse":
        files = sorted(Path(neuropulse.__file__).parent.iterdir())
        return digest(file.read_bytes() for file in files if file.suffix in (".py", ".so"))
    path = ROOT / f"{module.replace('.', '/')}.py"
    if not path.is_file():
        return ""
    text = path.read_text()
    imports = re.findall(r"^(?:from|import) ([\w.]+)(?: import (\w+))?", text, re.MULTILINE)
    names = [name for package, first in imports for name in (package, f"{package}.{first}")]
    program = PROGRAMS[module].read_bytes() if module in PROGRAMS else b""
    return digest([text, program, *map(of_code, names)])


def of_jobs(jobs: list[Job], data: dict[str, Problem | Source]) -> dict[str, str]:
    of_code.cache_clear()
    rows = {name: of_data(own) for name, own in data.items()}
    prints: dict[str, str] = {}
    for job in jobs:
        prints[job.name] = digest(
            [
                of_code(f"experiments.paper.measure.{job.module}"),
                json.dumps(job.arguments),
                rows.get(job.arguments.get("problem", ""), ""),
                *(prints[name] for name in job.needs),
            ]
        )
    return prints
