import csv
import itertools
import json

import pytest

from experiments.service import note
from tests.watch.logs import append, ids

OF_CELL = ("msg3_nof_ok", "msg3_nof_nok", "nof_failed_pdcch_allocs")


def reports(table, layout):
    """The table as srsRAN would have written it, with a label for each phone."""
    with table.open() as file:
        rows = list(csv.DictReader(file))
    for (time, _), group in itertools.groupby(rows, lambda row: (row["timestamp"], row["pci"])):
        phones = [
            {key: text if key == "label" else json.loads(text) for key, text in row.items() if text}
            for row in group
        ]
        cell = {key: phones[0][key] for key in OF_CELL} | {"latency_histogram": [1, 2]}
        phones = [{k: v for k, v in p.items() if k not in (*OF_CELL, "timestamp")} for p in phones]
        if layout == "25.04":
            listed = [{"ue_container": phone} for phone in phones]
            yield {"timestamp": float(time), "cell_metrics": cell, "ue_list": listed}
        else:
            cells = [{"cell_metrics": cell}, {"cell_metrics": cell, "ue_list": phones}]
            yield {"timestamp": float(time), "cells": cells}
            yield {"timestamp": float(time), "du_low": {"dl": {"note": 'a " and a }'}}}


STYLES = {
    "lines": lambda items: "".join(json.dumps(item) + "\n" for item in items),
    "indented": lambda items: "".join(json.dumps(item, indent=2) for item in items),
    "array": lambda items: json.dumps(list(items), indent=0),
}


@pytest.mark.parametrize("layout", ["25.04", "25.10"])
@pytest.mark.parametrize("style", STYLES)
def test_srsran_metrics_give_the_verdicts_of_their_table(
    cli, model, table, tmp_path, layout, style
):
    (tmp_path / "gnb.json").write_text(STYLES[style](reports(table, layout)))
    options = ("-m", model, "--format", "csv")
    assert (
        cli("detect", tmp_path / "gnb.json", *options).stdout
        == cli("detect", table, *options).stdout
    )


def test_srsran_metrics_train_the_model_of_their_table(cli, table, quick, tmp_path):
    (tmp_path / "gnb.json").write_text(STYLES["lines"](reports(table, "25.10")))
    for source, name in ((table, "a"), (tmp_path / "gnb.json", "b")):
        cli("train", source, "-o", tmp_path / name, *quick)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


@pytest.mark.parametrize("zero", [0, 0.0])
def test_a_zero_that_stands_for_no_measurement_is_missing(cli, model, table, tmp_path, zero):
    def verdicts(layout, **values):
        items = list(itertools.islice(reports(table, layout), 20))
        for item in items:
            for phone in item.get("cells", [item])[-1].get("ue_list", []):
                phone.get("ue_container", phone).update(values)
        (tmp_path / "gnb.json").write_text(STYLES["lines"](items))
        return cli("detect", tmp_path / "gnb.json", "-m", model, "--format", "csv").stdout

    assert verdicts("25.10", ta_ns=zero) == verdicts("25.10", ta_ns=None)
    assert verdicts("25.10", cqi=zero) != verdicts("25.10", cqi=None)
    assert verdicts("25.04", ta_ns=zero) != verdicts("25.04", ta_ns=None)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('{"ue_list": [{"cqi": 1}]}\n{"ue_list": [{"cqi"', ":2: the last JSON object is cut off"),
        ('{"ue_list": [{"cqi": 1\n{"ue_list": []}', ":2: the JSON object above this line is cut"),
        ('{"ue_list": [{"cqi": nan}]}', ":1: the object that ends here is not valid JSON"),
        ('{"ue_list": [{"cqi": "good"}]}', ":1: column 'cqi': 'good' is not a number"),
        ('{"a": 1}', "the only JSON that is read as a table is srsRAN's"),
    ],
)
def test_bad_metrics_are_named_with_their_line(cli, model, tmp_path, text, complaint):
    (tmp_path / "gnb.json").write_text(text)
    assert complaint in cli("detect", tmp_path / "gnb.json", "-m", model, status=1).stderr


@pytest.mark.parametrize("layout", ["csv", "25.04", "25.10"])
def test_a_growing_table_gives_its_attacks_over_a_restart(watch, cli, model, table, log, layout):
    whole = watch("--follow", table, "-m", model, name="whole")
    whole.wait_for(lambda: whole.metric("records_total") == 3000)
    verdicts = csv.DictReader(cli("detect", table, "-m", model, "--format", "csv").stdout.split())
    assert whole.metric("alerts_total") == sum(row["alert"] == "1" for row in verdicts)
    expected = whole.stop()
    labels = {line.rsplit(",", 1)[1] for line in table.read_text().split()[1:]}
    assert {note(event, "class") for event in expected} & labels
    assert all(note(event, "subjects").startswith("pci=") for event in expected)
    assert all(event["alert"]["metadata"]["reasons"] for event in expected)

    text = table.read_text() if layout == "csv" else STYLES["indented"](reports(table, layout))
    records = 0
    for part in (text[: len(text) // 2], text[len(text) // 2 :] + "\n"):
        append(log, part)
        running = watch("--follow", log, "-m", model)
        running.wait_for_inputs(part.count("\n"))
        running.reload()
        records += running.metric("records_total")
        assert running.metric("dropped_total") == 0
        running.stop()
    assert records == 3000
    assert ids(running.events) == ids(expected)


def test_bad_rows_are_skipped_and_a_new_file_may_have_new_columns(watch, model, table, log):
    header, *rows = table.read_text().splitlines(keepends=True)
    append(log, ["A title\n", header, rows[0], "1,2\n", '"open,\n', rows[1]])
    running = watch("--follow", log, "-m", model)
    running.wait_for_inputs(6)
    log.write_text("".join(f"x,{line}" for line in (header, rows[2])))
    running.wait_for(lambda: running.metric("records_total") == 3)
    assert running.metric("dropped_total") == 3
    assert running.get("/healthz")[0] == 200


def test_a_file_that_lacks_a_column_waits_for_a_model_that_fits(
    watch, cli, model, table, quick, log, tmp_path
):
    current = tmp_path / "current.model"
    current.write_bytes(model.read_bytes())
    header, *rows = table.read_text().replace("cqi", "quality").splitlines(keepends=True)
    append(log, [header.replace("quality", "cqi"), rows[0]])
    running = watch("--follow", log, "-m", current)
    running.wait_for_inputs(2)
    log.write_text("".join([header, *rows[:10]]))
    running.wait_for(lambda: "missing column 'cqi'" in running.get("/healthz")[1])
    running.stop()
    assert "Records: 1." in running.messages

    append(tmp_path / "new.csv", [header, *rows])
    cli("train", tmp_path / "new.csv", "-o", current, *quick)
    append(log, rows[10:15])
    running = watch("--follow", log, "-m", current)
    running.stop()
    assert "Records: 5." in running.messages
