"""The jobs of a run, and their budgets."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from experiments.continual import METHODS as LEARNING_METHODS

NETWORKS = ("Transformer-IDS", "CNN-BiLSTM", "MLP")
FORESTS = ("XGBoost", "LightGBM")
METHODS = ("paper", "edge", "edge+snn_only", *NETWORKS, *FORESTS)
MAIN = "nsl-official"
ABLATED = (MAIN, "unsw-grouped")
TRANSFERS = ("unsw-to-nsl", "nsl-to-unsw")
TASKS = "variants-50"
ABLATIONS = ("no_rcca", "dense_attention", "no_self_attention", "fixed_threshold", "snn_only")
PAPER_ABLATIONS = ("no_rcca", "dense_attention", "fixed_threshold", "exact_top_k")


@dataclass(frozen=True)
class Budget:
    seeds: tuple[int, ...]
    settings: dict[str, dict[str, Any]]  # For each preset.
    networks: dict[str, tuple[int, int]]  # Rounds, and the most records in one.
    sizes: list[int]  # Of attention, in tokens.
    seconds: float  # For one timing.


FULL = Budget(
    seeds=(1, 2, 3),
    settings={
        "edge": {},
        "paper": {
            "training.rounds": 6,
            "training.round_records": 8192,
            "training.validation": 0.03,
        },
    },
    networks={"Transformer-IDS": (10, 28_000), "CNN-BiLSTM": (10, 36_000), "MLP": (15, 131_072)},
    sizes=[64, 128, 256, 512, 1024, 2048, 4096],
    seconds=1,
)
QUICK = Budget(
    seeds=(1,),
    settings={
        "edge": {"training.rounds": 2, "spiking.layers": [32, 64], "learning.steps": 20},
        "paper": {
            "training.rounds": 2,
            "training.batch": 8,
            "training.round_records": 256,
            "spiking.layers": [64, 48],
        },
    },
    networks=dict.fromkeys(NETWORKS, (2, 0)),
    sizes=[64, 128, 256],
    seconds=0.02,
)


@dataclass(frozen=True)
class Job:
    name: str
    module: str  # In `measure`.
    arguments: dict[str, Any]
    needs: list[str] = field(default_factory=list)  # Jobs whose models it loads.
    is_timing: bool = False  # It runs at the end, alone.


def variant(method: str) -> dict[str, Any]:
    ablation = method.partition("+")[2]
    if ablation == "exact_top_k":
        return {"attention.window": 0}
    return {f"ablation.{ablation}": True} if ablation else {}


def seeds_of(problem: str, method: str, budget: Budget) -> tuple[int, ...]:
    """The paper preset is slow, so it gets all seeds only where attention is judged."""
    is_judged = problem in ABLATED and method in ("paper", "paper+snn_only")
    is_single = method in FORESTS or (method.startswith("paper") and not is_judged)
    return budget.seeds[:1] if is_single else budget.seeds


def training_job(problem: str, method: str, seed: int, budget: Budget) -> Job:
    name = f"{problem}/{method}/{seed}"
    is_timed = problem == MAIN and method in METHODS and seed == budget.seeds[0]
    common = {"problem": problem, "keep_as": name if is_timed else None}
    if method in FORESTS:
        return Job(name, "forest", common | {"method": method})
    if method in NETWORKS:
        rounds, records = budget.networks[method]
        own = {"method": method, "seed": seed, "rounds": rounds, "round_records": records}
        return Job(name, "network", common | own)
    preset = method.partition("+")[0]
    settings = budget.settings[preset] | variant(method)
    return Job(name, "ours", common | {"preset": preset, "settings": settings, "seed": seed})


def jobs(problems: list[str], budget: Budget) -> Iterator[Job]:
    for problem in [name for name in problems if name != TASKS]:
        methods = list(METHODS)
        if problem in ABLATED:
            methods += ["paper+snn_only", *(f"edge+{ablation}" for ablation in ABLATIONS)]
        if problem == TRANSFERS[0]:
            methods.append("paper+snn_only")
        if problem == MAIN:
            methods += [f"paper+{ablation}" for ablation in PAPER_ABLATIONS]
        for method in dict.fromkeys(methods):
            for seed in seeds_of(problem, method, budget):
                yield training_job(problem, method, seed, budget)
    edge = budget.settings["edge"]
    toml = "\n".join(f"{key} = {value}" for key, value in edge.items())
    for seed in budget.seeds:
        for problem in ABLATED:
            arguments = {"problem": problem, "settings": edge, "seed": seed}
            yield Job(f"{problem}/in-parts/{seed}", "in_parts", arguments)
        for method in LEARNING_METHODS:
            arguments = {"problem": TASKS, "method": method, "settings": toml, "seed": seed}
            yield Job(f"{TASKS}/{method}/{seed}", "retention", arguments)
    models = {method: f"{MAIN}/{method}/{budget.seeds[0]}" for method in METHODS}
    timed = {"seconds": budget.seconds}
    yield Job("timing/latency/1", "latency", timed | {"models": models}, [*models.values()], True)
    yield Job("timing/scaling/1", "scaling", timed | {"sizes": budget.sizes}, is_timing=True)
