"""Python and the command line share models, and give the same results."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest

import neuropulse
from experiments.protocols import NSL_TEST
from neuropulse import NeuroPulseClassifier
from tests.cli import network

pytestmark = pytest.mark.heavy


def test_fit_and_partial_fit_give_the_models_of_train_and_learn(
    cli, quick, fitted, rows, folder, tmp_path
):
    ours, theirs = tmp_path / "ours", tmp_path / "theirs"
    cli("train", folder / "known.csv", "-o", theirs, *quick, "--threads", 1)
    fitted.save(ours)
    assert ours.read_bytes() == theirs.read_bytes()

    taught = pickle.loads(pickle.dumps(fitted)).partial_fit(*rows("new", tunnel=200, web=100))
    cli("learn", folder / "new.csv", "-m", theirs, "-o", theirs, "--threads", 1)
    np.testing.assert_equal(taught.weights(), NeuroPulseClassifier.load(theirs).weights())


@pytest.mark.parametrize("engine", ["fast", "full", "float"])
def test_a_loaded_model_gives_the_verdicts_of_detect(cli, table, model, engine):
    expected = pd.DataFrame(network.verdicts(cli, table, model, "--engine", engine))
    X = pd.read_csv(table).iloc[:, ::-1].rename(columns=str.upper)
    loaded = NeuroPulseClassifier.load(model, engine=engine)
    from_file = pd.DataFrame(neuropulse.detect(table, model, engine=engine))
    for verdicts in (loaded.detect(X), from_file):
        assert list(verdicts["class"]) == list(expected["class"])
        assert list(verdicts["score"]) == list(expected["score"].astype(np.float32))
        assert list(verdicts["alert"]) == list(expected["alert"] == "1")
    assert list(loaded.predict(X)) == list(expected["class"])
    assert list(loaded.classes_[loaded.predict_proba(X).argmax(1)]) == list(expected["class"])


def test_evaluate_and_info_are_the_json_of_the_commands(cli, table, model, tmp_path):
    loaded = NeuroPulseClassifier.load(model)
    result = loaded.evaluate(*neuropulse.read_table(table), report=tmp_path / "page.html")
    assert result == json.loads(cli("eval", table, "-m", model, "--json").stdout)
    assert loaded.info() == json.loads(cli("info", "-m", model, "--json").stdout)
    assert "Confusion matrix" in (tmp_path / "page.html").read_text()


def test_explain_gives_the_reasons_of_detect(cli, table, model):
    reasons = NeuroPulseClassifier.load(model).explain(pd.read_csv(table))
    expected = network.verdicts(cli, table, model, "--reasons")
    assert set(reasons.row) == {i for i, row in enumerate(expected) if row["reasons"]} != set()
    for reason in reasons.groupby("row", as_index=False).first().itertuples():
        assert expected[reason.row]["reasons"].startswith(f"{reason.feature} is {reason.value} ")


def test_flows_and_incidents_are_those_of_the_commands(cli, tmp_path):
    log = tmp_path / "conn.log"
    cli("simulate", "traffic", "-o", log, "--seed", 2)
    flows = neuropulse.flows(log)
    assert flows == [json.loads(line) for line in cli("flows", log).stdout.splitlines()]

    events = [json.loads(e) for e in cli("detect", log, "--format", "eve").stdout.splitlines()]
    incidents = pd.DataFrame(neuropulse.detect(log))
    assert list(incidents["class"]) == [e["alert"]["metadata"]["class"][0] for e in events] != []
    assert list(incidents.suspect) == [event["src_ip"] for event in events]
    assert incidents.first_seen.dt.year.eq(2026).all()
    assert len(neuropulse.detect(log, allow=[incidents.suspect[0]])) < len(incidents)

    each = pd.DataFrame(neuropulse.detect(log, each_flow=True))
    assert list(each.ts) == [flow["ts"] for flow in flows]
    assert set(each[each.alert]["class"]) >= set(incidents["class"])


def test_bad_files_raise_with_the_cause(model, tmp_path):
    (tmp_path / "short.csv").write_text("a,b,label\n1,2,normal\n1,2,normal\n3\n")
    with pytest.raises(neuropulse.Error, match=r"short\.csv:4: the row has 1 cell"):
        neuropulse.read_table(tmp_path / "short.csv")
    with pytest.raises(neuropulse.Error, match="No such file"):
        neuropulse.flows(tmp_path / "absent.pcap")
    with pytest.raises(neuropulse.Error, match="cannot load the model"):
        NeuroPulseClassifier.load(tmp_path / "short.csv")


def test_read_table_knows_nsl_kdd(public):
    X, y = neuropulse.read_table(public(NSL_TEST))
    assert X.shape == (22_544, 41)
    assert list(X.select_dtypes(exclude="number")) == ["protocol_type", "service", "flag"]
    assert sorted(y.unique()) == ["dos", "normal", "probe", "r2l", "u2r"]


def test_long_codes_among_words_keep_their_digits(cli, quick, tmp_path):
    table = tmp_path / "cells.csv"
    table.write_text("cell,label\n" + "20240100,normal\n20240101,attack\nroaming,normal\n" * 50)
    assert list(neuropulse.read_table(table)[0].cell[:3]) == ["20240100", "20240101", "roaming"]
    cli("train", table, "-o", tmp_path / "model", *quick)
    assert (
        json.loads(cli("eval", table, "-m", tmp_path / "model", "--json").stdout)["accuracy"] == 1
    )


def test_detect_takes_a_home_and_goes_on_from_a_state(day, tmp_path):
    found = neuropulse.detect(day, home=["192.0.2.0/24"], memory=50_000_000, state=tmp_path)
    ranks = {one["class"]: (one["direction"], one["severity"]) for one in found}
    assert (ranks["c2"], ranks["bruteforce"]) == (("outbound", 1), ("inbound", 3))
    assert neuropulse.detect(day, state=tmp_path) == []
