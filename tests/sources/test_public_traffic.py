"""Real captures and logs. These skip without NEUROPULSE_DATA."""

import json

import pytest

KEYS = ["id.orig_h", "id.orig_p", "id.resp_h", "id.resp_p", "ip_proto", "conn_state"]
KEYS += ["orig_pkts", "orig_ip_bytes", "resp_pkts", "resp_ip_bytes"]


def test_flows_equal_zeeks(flows, public):
    logs = [p for p in public("captures").glob("*.conn.log") if "radiotap" not in p.name]
    assert len(logs) >= 20
    for log in logs:
        (capture,) = log.parent.glob(log.name.replace("conn.log", "pcap*"))
        lines = [line.split("\t") for line in log.read_text().splitlines()]
        (names,) = (line[1:] for line in lines if line[0] == "#fields")
        zeek = [dict(zip(names, line, strict=True)) for line in lines if line[0][0] != "#"]
        if capture.stem == "sctp":
            zeek[0] |= {"id.orig_p": 7, "id.resp_p": 7}
        ours, theirs = (
            sorted([str(flow[key]) for key in KEYS] for flow in found)
            for found in (flows(capture, ""), zeek)
        )
        assert ours == theirs, capture.name


def test_a_short_snap_length_changes_nothing_but_names(flows, public):
    whole, short = (public(f"captures/{name}-wikipedia.pcap") for name in ("benign", "snaplen96"))
    for cut, flow in zip(flows(short), flows(whole), strict=True):
        assert cut.items() <= flow.items()
        assert flow.keys() - cut.keys() <= {"service", "server_name"}


def test_community_ids_equal_the_specifications(flows, public):
    folder = public("formats/community-id")
    expected = {
        one["communityid"] for one in json.loads((folder / "baseline_deflt.json").read_text())
    }
    assert {flow["community_id"] for flow in flows(folder / "combined.pcap.gz")} == expected


def test_community_ids_equal_suricatas(flows, public):
    path = public("formats/suricata/2024-a.eve.json")
    events = [json.loads(line) for line in path.read_text().splitlines()]
    expected = [event["community_id"] for event in events if event["event_type"] == "flow"]
    assert [flow["community_id"] for flow in flows(path)] == expected


@pytest.mark.parametrize("tool", ["zeek", "suricata", "argus", "nfdump", "cicflowmeter"])
def test_every_sample_is_read_without_a_bad_line_or_refused_with_its_cause(
    cli, flows, public, tool
):
    for path in public(f"formats/{tool}").iterdir():
        if path.name == "ids2017-original-header.csv":
            assert "columns 'Src IP', 'Dst IP'" in cli("flows", path, status=1).stderr
        elif path.name != "eve-schema.json":
            assert flows(path), path.name
