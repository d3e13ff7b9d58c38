"""The page of `eval`."""

import json

import pytest

from tests.cli import network


def cells(page, table):
    rows = page.locator(f"#{table} tr").all()
    return [row.locator("th, td").all_inner_texts() for row in rows]


@pytest.mark.slow
def test_the_page_has_the_figures_of_the_json(open_report, cli, table, model):
    result = json.loads(cli("eval", table, "-m", model, "--json").stdout)
    page = open_report("eval", table, "-m", model)
    counts = [[int(n.replace(",", "")) for n in row[1:]] for row in cells(page, "confusion")[1:]]
    assert counts == result["confusion"]
    f1 = [row[5] for row in cells(page, "classes")[1:]]
    assert f1 == [f"{own['f1']:.3f}" for own in result["classes"]]
    rate = 1 - result["work"]["modules"]["spiking.1"]["ActivationSparsity"]
    assert cells(page, "rates")[3][::3] == ["spiking.1", f"{rate:.2%}"]
    nanojoules = 1e9 * result["energy_estimate"]["hardware"][2]["joules_per_record"]
    amount, unit = cells(page, "energy")[-2][5].split()
    assert (float(amount), unit) == (pytest.approx(nanojoules, rel=0.01), "nJ")
    curves = page.locator(".roc .curve").all()
    assert [curve.bounding_box()["width"] > 300 for curve in curves] == [True] * 4
    page.set_viewport_size({"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


@pytest.mark.slow
def test_names_stay_text_and_one_class_needs_no_roc(open_report, first, tmp_path):
    name = "<img src=x onerror=alert(1)>"
    rows = network.write(tmp_path / f"{name}.csv", label=name, scan=30)
    page = open_report("eval", rows, "-m", first, "--engine", "float")
    assert cells(page, "classes")[-1][0] == f"{name} (not in the model)"
    assert page.locator("img, .roc, #energy").count() == 0
    assert str(tmp_path) not in page.content()


def test_the_report_overwrites_no_input_and_leaves_the_results_alone(cli, table, model, tmp_path):
    arguments = ("eval", table, "-m", model)
    assert "overwrite an input" in cli(*arguments, "--report", model, status=1).stderr
    assert "needs a file" in cli(*arguments, "--report", "-", status=2).stderr
    assert cli(*arguments, "--report", tmp_path / "r.html").stdout == cli(*arguments).stdout
    assert "Confusion matrix" in (tmp_path / "r.html").read_text()
