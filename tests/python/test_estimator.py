"""The classifier in scikit-learn's terms."""

import copy

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.utils import estimator_checks

from neuropulse import Error, ForgettingError, NeuroPulseClassifier

pytestmark = pytest.mark.heavy


@estimator_checks.parametrize_with_checks([NeuroPulseClassifier(n_jobs=1)])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_column_names_are_checked_as_scikit_learn_does():
    estimator_checks.check_dataframe_column_names_consistency("ours", NeuroPulseClassifier())


def test_a_pipeline_can_be_searched_in_other_processes(small, known):
    one_hot = make_column_transformer((OneHotEncoder(), ["proto"]), remainder="passthrough")
    untrained = {"training.learning_rate": 1e-7, "training.rounds": 1}
    grid = {"neuropulseclassifier__settings": [untrained, small().settings]}
    search = GridSearchCV(make_pipeline(one_hot, small()), grid, cv=2, n_jobs=2).fit(*known)
    assert (search.best_index_, search.best_score_ > 0.99) == (1, True)


@pytest.mark.parametrize(
    "change",
    [
        lambda X: X.astype({"proto": "category"}),
        lambda X: X.astype(object),
        lambda X: X.astype(str),
        lambda X: X.convert_dtypes(),
        lambda X: X.assign(proto=X.proto.str.upper(), seconds=pd.to_timedelta(X.seconds, "s")),
        lambda X: X.set_axis([7] * len(X)),
    ],
)
def test_the_type_of_a_column_does_not_change_its_values(fitted, known, change):
    X = known[0][:200].mask(np.eye(200, 6, dtype=bool))
    np.testing.assert_array_equal(fitted.predict_proba(change(X)), fitted.predict_proba(X))


def test_arrays_and_lists_may_hold_text(small, fitted, known):
    X, y = known
    model = small().fit(X.to_numpy(), list(y))
    np.testing.assert_array_equal(
        model.predict_proba(X.to_numpy().tolist()), fitted.predict_proba(X)
    )


def test_a_frame_loses_its_identifiers_aloud_and_an_array_keeps_all(small, known):
    X, y = known[0].assign(flow_id=range(len(known[0])), label=known[1]), known[1]
    with pytest.warns(UserWarning, match="'flow_id' .an identifier., 'label' .gives the answer"):
        assert list(small().fit(X, y).left_out_) == ["flow_id", "label"]
    chosen = small(numeric=["flow_id"], ignore=["label", 0]).fit(X, y)
    assert chosen.left_out_ == {"proto": "ignored", "label": "ignored"}
    assert chosen.score(X, y) > 0.99
    assert small().fit(X[["flow_id", "bytes"]].to_numpy(), y).left_out_ == {}


@pytest.mark.parametrize(
    "labels", [(0, 7), (False, True), ("normal", "DoS"), (0.0, -1.0), ("0", "007")]
)
def test_labels_keep_their_type_through_a_file(small, known, labels, tmp_path):
    X, y = known[0], np.where(known[1] == "normal", *labels)
    small().fit(X, y).save(tmp_path / "model")
    loaded = NeuroPulseClassifier.load(tmp_path / "model")
    assert (loaded.score(X, y) > 0.99, loaded.benign_) == (True, labels[0])
    assert clone(loaded).fit(X, y).info()["settings"] == loaded.info()["settings"]


def test_alerts_are_refused_until_the_benign_class_is_known(small, known, tmp_path):
    X, y = known[0], known[1].replace("normal", "fine")
    with pytest.raises(ValueError, match="set `benign`"):
        small().fit(X, y).save(tmp_path / "model")
    alerts = small(benign="fine").fit(X, y).detect(X).alert
    assert alerts[y == "fine"].mean() < 0.05 < 0.95 < alerts[y != "fine"].mean()


def test_calibrate_sets_the_share_of_false_alarms(fitted, rows):
    model = copy.copy(fitted).calibrate(rows("site", web=3000)[0], false_alarms=0.1)
    assert model.detect(rows("later", web=3000)[0]).alert.mean() == pytest.approx(0.1, abs=0.03)


def test_a_threshold_that_hides_attacks_needs_force(fitted, rows):
    model, site = copy.copy(fitted), rows("site", web=1940, flood=60)[0]
    with pytest.raises(ForgettingError, match=r"hides attacks of .*force=True"):
        model.calibrate(site)
    assert model.info() == fitted.info()
    with pytest.warns(UserWarning, match="hides attacks"):
        model.set_params(force=True).calibrate(site)
    assert model.info()["alerts"]["threshold"] > fitted.info()["alerts"]["threshold"]


def test_a_misspelt_class_needs_force(fitted, rows):
    model, X = copy.copy(fitted), rows("lesson", tunnel=20)[0]
    with pytest.raises(Error, match=r"Did you mean 'normal'\?.*`force`"):
        model.partial_fit(X, ["nromal"] * 20)
    assert "nromal" in model.set_params(force=True).partial_fit(X, ["nromal"] * 20).classes_


def test_partial_fit_adds_a_class_and_a_category_and_keeps_the_rest(small, known, rows):
    model = small().partial_fit(*known, classes=["beacon", "normal"])
    model.partial_fit(*rows("lesson", tunnel=200))
    X, y = rows("fresh", web=100, scan=100, flood=100, tunnel=100)
    assert list(model.classes_) == ["beacon", "flood", "normal", "scan", "tunnel"]
    assert model.lesson_["lesson"]["new_categories"] == 1
    assert model.score(X, y) > 0.97
    assert not model.predict_proba(X)[:, 0].any()


def test_a_refused_lesson_or_a_failed_fit_leaves_the_model(fitted, known, rows):
    model = copy.copy(fitted).set_params(method="finetune")
    with pytest.raises(ForgettingError, match="force=True"):
        model.partial_fit(*rows("lesson", tunnel=200))
    with pytest.raises(Error, match="no key 'stepz'"):
        model.set_params(settings={"encoder.stepz": 1}).fit(known[0][["bytes"]], known[1])
    np.testing.assert_array_equal(model.predict_proba(known[0]), fitted.predict_proba(known[0]))
    assert (
        "tunnel"
        in model.set_params(force=True, settings=fitted.settings)
        .partial_fit(*rows("lesson", tunnel=200))
        .classes_
    )


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"preset": "big"}, "preset must be one of edge, paper"),
        ({"engine": "quick"}, "engine must be one of fast, full, float"),
        ({"settings": {"spiking.layers": [0]}}, "spiking.layers must be a list"),
        ({"benign": "fine"}, "benign='fine' is not among"),
        ({"ignore": ["port"]}, "`ignore` needs the missing column 'port'"),
        ({"ignore": [True, False]}, "True is not a name, or a position"),
        ({"ignore": [6]}, "6 is not a name, or a position among 6 columns"),
        ({"n_jobs": 0}, "n_jobs must be"),
    ],
)
def test_a_wrong_parameter_is_named(known, parameters, message):
    with pytest.raises(ValueError, match=message):
        NeuroPulseClassifier(**parameters).fit(*known)


def test_bad_cells_and_labels_are_named(small, fitted, known):
    X, y = known[0].astype(object), known[1].copy()
    X.loc[5, "bytes"] = "many"
    with pytest.raises(Error, match="X, row 5: column 'bytes': 'many' is not a number"):
        fitted.predict(X)
    y[0] = "SCAN"
    with pytest.raises(ValueError, match="'SCAN' and 'scan' are one class"):
        small().fit(known[0], y)


@pytest.mark.filterwarnings("ignore:the alert threshold rests")
def test_other_names_of_known_classes_are_those_classes(fitted, known):
    X, y = known[0], known[1].replace({"normal": "BENIGN", "scan": "Scan"})
    assert fitted.evaluate(X, y)["confusion"] == fitted.evaluate(*known)["confusion"]
    assert list(copy.copy(fitted).partial_fit(X, y).classes_) == list(fitted.classes_)


def test_partial_fit_refuses_what_it_would_get_wrong(small, fitted, known):
    X, y = known
    with pytest.raises(ValueError, match="needs rows of the benign class normal"):
        small().partial_fit(X[y != "normal"], y[y != "normal"], classes=y.unique())
    with pytest.raises(ValueError, match="keeps the settings"):
        copy.copy(fitted).set_params(settings={"learning.steps": 1}).partial_fit(X, y)


@pytest.mark.parametrize("kind", [int, str, "category"])
def test_long_codes_stay_apart_as_categories(small, kind, tmp_path):
    y = np.arange(400) % 2
    X = pd.DataFrame({"cell": 68_719_476_730 + y}).astype(kind)
    small(categorical="cell").fit(X, y).save(tmp_path / "model")
    assert NeuroPulseClassifier.load(tmp_path / "model").score(X, y) == 1
