"""The page of incidents, in Chromium."""

from functools import partial

import pytest

from tests.incidents import scenes

pytestmark = pytest.mark.slow


@pytest.fixture
def report(open_report):
    return partial(open_report, "detect")


def column(page, number):
    return page.locator(f"#incidents td:nth-child({number})").all_inner_texts()


def test_each_incident_has_a_bar_reasons_and_spikes(report, day):
    page = report(day)
    assert page.locator("#timeline .mark").count() == page.locator("section").count() == 5
    for section in page.locator("section").all():
        assert section.locator(".reasons li").count() >= 2
        layers = section.locator(".raster .spikes").all()
        assert [layer.bounding_box()["width"] > 100 for layer in layers] == [True] * 3
    page.locator("#timeline .scan").click()
    assert scenes.SCANNER in page.locator("section:target h3").inner_text()


def test_the_table_sorts_by_value_both_ways(report, day):
    page = report(day)
    for descending in (False, True):
        page.get_by_role("button", name="Flows").click()
        flows = [int(cell.replace(",", "")) for cell in column(page, 7)]
        assert flows == sorted(set(flows), reverse=descending)
    page.get_by_role("button", name="Class").click()
    assert column(page, 2) == ["bruteforce", "c2", "flood", "scan", "tunnel"]


def test_a_phone_needs_no_sideways_scrolling(report, day):
    page = report(day)
    page.set_viewport_size({"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_names_stay_text(cli, report, tmp_path):
    name = '"><img src=x onerror=alert(1)>'
    log = scenes.write(tmp_path / f"{name}.log", scenes.beacon())
    cli("learn", log, "--as", name, "-o", tmp_path / "site", "--force")
    page = report(log, "-m", tmp_path / "site")
    assert column(page, 2) == [name]
    assert page.locator("img").count() == 0
    assert str(tmp_path) not in page.content()


def test_a_quiet_log_gives_a_page_that_says_so(report, tmp_path):
    page = report(scenes.write(tmp_path / "conn.log", scenes.browsing()))
    assert "No incidents" in page.locator("#overview").inner_text()
