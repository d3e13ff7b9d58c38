from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

from experiments.manifest import Case
from experiments.mixing import move, own_rows

CLEAN = Case("home", Path(), "benign", (), (), (), "a", 1, is_permissive=False)
C2 = replace(CLEAN, attack="c2", suspects=("10.0.0.9",), targets=("203.0.113.9",))


def row(time, port, server, **more):
    ends = {"id.orig_h": "10.0.0.9", "id.orig_p": port, "id.resp_h": server, "id.resp_p": 1}
    return {"ts": time} | ends | more


def test_a_mix_takes_the_attack_with_its_names_and_nothing_else():
    own = [
        row(10, 1, "10.0.0.53", _path="dns", query="evil.example", answers=["203.0.113.9"]),
        row(10, 1, "10.0.0.53"),
        row(11, 2, "203.0.113.9", _path="ssl", server_name="evil.example"),
        row(11, 2, "203.0.113.9"),
    ]
    others = [
        row(12, 1, "10.0.0.53", _path="dns", query="fine.example", answers=["198.51.100.1"]),
        row(13, 3, "198.51.100.1"),
    ]
    assert own_rows(C2, own + others) == own
    moved = move(C2, own, "10.1.1.1", 500)
    assert [(one["ts"], one["id.orig_h"]) for one in moved[1:3]] == [
        (500, "10.1.1.1"),
        (501, "10.1.1.1"),
    ]


@pytest.mark.slow
def test_the_threshold_comes_from_unseen_networks_of_the_training_folds_alone():
    from experiments.relation_network import fit_teacher

    names = [f"site{number:02}" for number in range(61)]
    common = {"label": "benign", "is_last": 0, "kind": "connections", "span": 0.0, "source": "h"}
    records = pd.DataFrame({"recording": names, "network": names, "id": names, "x": range(61)})
    records = records.assign(has_names=True, is_exposed=False, **common)
    training = [replace(CLEAN, recording=name, network=name) for name in names[:60]]

    def fit(real):
        assert names[60] not in set(real["recording"])
        return lambda rows: (rows["x"] - 1000 * rows["network"].isin(real["network"])).to_numpy()

    assert fit_teacher(fit, records, training, seed=1).threshold == 57.5
