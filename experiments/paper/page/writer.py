"""Fills the template, and saves the figures in a folder beside the page."""

from pathlib import Path
from string import Template
from urllib.parse import quote

from experiments.paper import plan
from experiments.paper.page import claims, plots, tables
from experiments.paper.page.results import Results

QUICK_NOTE = (
    "**This is a quick run, of tiny models on generated data. It shows that the experiments work,\n"
    "and says nothing about the paper or the data sets that it names.**\n\n"
)


def write_page(results: Results, budget: plan.Budget, page: Path) -> None:
    figures = page.with_name(f"{page.stem}-figures")
    figures.mkdir(parents=True, exist_ok=True)
    for plot in plots.PLOTS:
        plot(results).savefig(figures / f"{plot.__name__}.png", dpi=100)
    paper = budget.settings["paper"]
    protocols = ("nsl-official", "nsl-pooled", "unsw-official", "unsw-grouped", "jamming")
    values = {
        "quick_note": QUICK_NOTE if budget is plan.QUICK else "",
        "figures": quote(figures.name),
        "claims": claims.claims_table(results),
        "processor": results.latency["processor"],
        "paper_records": f"{paper['training.rounds'] * paper['training.round_records']:,}",
        "transfer_rows": f"{results.mean('edge', 'rows', plan.TRANSFERS[0])[0]:,.0f}",
        **{make.__name__: make(results) for make in tables.TABLES},
        **{
            name.replace("-", "_"): tables.comparison(results, name)
            for name in (*protocols, "simulated-ran")
        },
    }
    template = Template(Path(__file__).with_name("template.md").read_text(encoding="utf-8"))
    page.write_text(template.substitute(values), encoding="utf-8")
