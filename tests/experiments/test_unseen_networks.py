from experiments.traffic_data import Incident, Recording, flows_of, is_found, mix
from experiments.unseen_networks import split
from tests.incidents import scenes


def recording(path, scene, network, attack="", suspect="", target=""):
    return Recording(scenes.write(path, scene), attack, suspect, target, network, False)


def test_a_network_lies_in_one_fold(tmp_path):
    everything = [
        recording(tmp_path / str(i), scenes.browsing(pages=5 + i), f"network {i % 5}")
        for i in range(10)
    ]
    folds = split(everything)
    assert sum(map(len, folds)) == 10
    assert sorted(len({one.network for one in fold}) for fold in folds) == [1, 2, 2]


def test_a_mixed_attack_comes_from_the_busy_host_while_it_is_busy(tmp_path):
    ends = (scenes.SCANNER, scenes.VICTIM)
    attack = recording(tmp_path / "scan", scenes.scan(start=9e5), "a", "scan", *ends)
    host = mix(attack, recording(tmp_path / "web", scenes.browsing(), "b"), tmp_path / "mixed")
    flows = flows_of(tmp_path / "mixed")
    assert {flow["id.orig_h"] for flow in flows} == {host} == {scenes.LAPTOP}
    assert len(flows) == 1400
    assert scenes.VICTIM not in (flows[0]["id.resp_h"], flows[-1]["id.resp_h"])
    assert is_found(attack, host, [Incident("scan", host, scenes.VICTIM)])
    assert not is_found(attack, host, [Incident("flood", host, ""), Incident("scan", *ends)])
