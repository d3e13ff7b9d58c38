"""Alerts, their reasons, and `calibrate`, end to end."""

import json
import random
import re
import statistics

import pytest

from experiments.alerts import check_reasons, typical_values
from tests.cli.network import share, verdicts, write


def false_alarms(cli, rows, model):
    return json.loads(cli("eval", rows, "-m", model, "--json").stdout)["by_alert"][
        "false_alarm_rate"
    ]


def test_train_meets_the_budget_on_fresh_rows(cli, first, quick, tmp_path):
    fresh = write(tmp_path / "fresh.csv", web=4000, dns=2000)
    assert 0.002 < false_alarms(cli, fresh, first) < 0.025
    cli("train", first.with_suffix(".csv"), "-o", tmp_path / "m", *quick, "--false-alarms", "10%")
    assert 0.06 < false_alarms(cli, fresh, tmp_path / "m") < 0.14


def test_novel_records_are_unknown_with_their_reasons(cli, first, tmp_path):
    assert share(cli, first, tmp_path, "stall", "alert", "1") == 1
    rows = write(tmp_path / "rows.csv", labelled=False, tunnel=1)
    (verdict,) = verdicts(cli, rows, first, "--reasons")
    assert (verdict["class"], verdict["alert"]) == ("normal", "1")
    assert verdict["reasons"].startswith("proto is gre (usually tcp, udp)")
    assert cli("detect", rows, "-m", first, "--reasons").stdout.startswith("row,class")
    text = cli("detect", rows, "-m", first).stdout
    assert re.search(r"Row 1 \(unknown, score .*\):\n  proto is gre", text)


def test_a_reason_has_the_value_and_the_benign_range(cli, first, tmp_path):
    rows = tmp_path / "rows.csv"
    rows.write_text("proto,bytes,packets,errors,seconds,retries\ntcp,900,10,0,90000,0\n")
    reasons = verdicts(cli, rows, first, "--reasons")[0]["reasons"]
    low, high = re.fullmatch(r"seconds is 90000 \(usually (\S+) to (\S+)\)", reasons).groups()
    lines = first.with_suffix(".csv").read_text().splitlines()
    seconds = [float(line.split(",")[4]) for line in lines if line.endswith("normal")]
    expected = statistics.quantiles(seconds, n=20)
    assert (float(low), float(high)) == pytest.approx((expected[0], expected[-1]), rel=0.05)


def test_reasons_change_no_verdict_and_come_with_alerts_alone(cli, model, table):
    plain = verdicts(cli, table, model)
    explained = verdicts(cli, table, model, "--reasons", "--threads", 3)
    assert [row.pop("reasons") != "" for row in explained] == [r["alert"] == "1" for r in plain]
    assert explained == plain


def test_resetting_the_named_features_lowers_the_score_far_more(cli, model, table, tmp_path):
    columns = json.loads(cli("info", "-m", model, "--json").stdout)["columns"]
    header, *lines = [line.split(",") for line in table.read_text().splitlines()]
    names = [column["name"] for column in columns]
    rows = [[line[header.index(name)] for name in names] for line in lines]
    alerts = [
        r for r, v in zip(rows, verdicts(cli, table, model), strict=True) if v["alert"] == "1"
    ]
    benign = [row for row, line in zip(rows, lines, strict=True) if line[-1] == "normal"]
    figures = check_reasons(model, alerts[:200], typical_values(benign), 1)
    named, other = (figures[f"Fall of the score, {k} features reset"] for k in ("named", "other"))
    assert named > 3
    assert named > 4 * other


def test_calibrate_meets_a_sites_budget_and_learn_keeps_it(cli, first, tmp_path):
    site, new = {"web": 1900, "backup": 100}, tmp_path / "model"
    fresh = write(tmp_path / "fresh.csv", **site)
    assert false_alarms(cli, fresh, first) > 0.05
    rows = write(tmp_path / "site.csv", labelled=False, **site)
    text = cli("calibrate", rows, "-m", first, "-o", new, "--false-alarms", 0.02).stdout
    assert "2,000 benign rows for 2% false alarms" in text
    assert 0.01 < false_alarms(cli, fresh, new) < 0.03
    cli("learn", write(tmp_path / "lesson.csv", stall=30), "-m", new, "-o", new)
    assert 0.01 < false_alarms(cli, fresh, new) < 0.03
    assert "Benign rows from the site: 2,000" in cli("info", "-m", new).stdout


def test_calibrate_leaves_out_labelled_attacks_and_takes_blank_labels(cli, first, tmp_path):
    rows = write(tmp_path / "site.csv", web=1200, scan=300)
    generator = random.Random(1)
    rows.write_text(re.sub("normal", lambda _: generator.choice(["", "BENIGN"]), rows.read_text()))
    result = cli("calibrate", rows, "-m", first, "-o", tmp_path / "m", "--json")
    report = json.loads(result.stdout)
    assert (report["benign_rows"], report["attack_rows"], result.stderr) == (1200, 300, "")
    assert report["false_alarm_rate"]["after"] <= 0.01


def test_calibrate_asks_for_the_name_of_the_benign_class(cli, first, tmp_path):
    options = (write(tmp_path / "site.csv", label="ok", web=300), "-m", first, "-o", tmp_path / "m")
    assert "name that with --benign" in cli("calibrate", *options, status=1).stderr
    assert "300 benign rows" in cli("calibrate", *options, "--benign", "ok").stdout


def test_calibrate_says_when_rows_are_too_few_or_look_like_attacks(cli, first, tmp_path):
    def calibrate(status, **counts):
        rows = write(tmp_path / "site.csv", labelled=False, **counts)
        return cli("calibrate", rows, "-m", first, "-o", tmp_path / "m", status=status).stderr

    assert "too few benign rows (299) for a false-alarm budget of 1%" in calibrate(1, web=299)
    assert not (tmp_path / "m").exists()
    assert "1000 would give a steady threshold" in calibrate(0, web=300)
    assert "hides attacks of 'flood', 'scan'" in calibrate(1, web=1940, flood=60)


def test_a_threshold_that_hides_attacks_is_written_only_by_force(cli, first, tmp_path):
    rows, new = write(tmp_path / "site.csv", labelled=False, web=1940, flood=60), tmp_path / "m"
    report = json.loads(cli("calibrate", rows, "-m", first, "-o", new, "--json", status=1).stdout)
    assert "hides attacks of 'flood'" in report["objections"][0]
    assert not new.exists()
    assert "hides attacks" in cli("calibrate", rows, "-m", first, "-o", new, "--force").stderr
    assert share(cli, new, tmp_path, "flood", "alert", "1") < 0.8


def test_using_the_same_rows_to_learn_and_to_calibrate_is_pointed_out(cli, first, tmp_path):
    rows = write(tmp_path / "site.csv", web=1000)
    for one, other in [("learn", "calibrate"), ("calibrate", "learn")]:
        new = tmp_path / one
        assert cli(one, rows, "-m", first, "-o", new).stderr == ""
        assert "these same" in cli(other, rows, "-m", new, "-o", new).stderr
