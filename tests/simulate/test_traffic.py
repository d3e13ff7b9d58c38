import json
from collections import Counter
from decimal import Decimal

from tests.incidents import scenes


def rows(path):
    lines = [line.split("\t") for line in path.read_text().splitlines()]
    names = next(line[1:] for line in lines if line[0] == "#fields")
    return [dict(zip(names, line, strict=True)) for line in lines if line[0][0] != "#"]


def test_a_seed_gives_one_file_with_the_attacks_that_it_lists(cli, tmp_path):
    listed = cli("simulate", "traffic", "-o", tmp_path / "a.log", "--sites", 3).stdout
    assert (
        cli("simulate", "traffic", "-o", "-", "--sites", 3).stdout
        == (tmp_path / "a.log").read_text()
    )
    expected = Counter()
    for words in map(str.split, listed.splitlines()[1:]):
        expected[words[0]] += int(words[-1].replace(",", ""))
    labels = Counter(row["label"] for row in rows(tmp_path / "a.log"))
    assert labels.pop("benign") > 1000
    assert labels == expected
    assert len(labels) == 5


def test_a_capture_holds_the_traffic_of_the_log(cli, tmp_path):
    totals = []
    for name in ("a.log", "a.pcap"):
        cli("simulate", "traffic", "-o", tmp_path / name)
        flows = [json.loads(line) for line in cli("flows", tmp_path / name).stdout.splitlines()]
        packets = sum(flow["orig_pkts"] + flow["resp_pkts"] for flow in flows)
        totals.append(
            (packets, {flow[end] for flow in flows for end in ("id.orig_h", "id.resp_h")})
        )
    assert totals[0] == totals[1]


def test_a_log_has_zeeks_gaps_and_zeeks_order(cli, tmp_path):
    cli("simulate", "traffic", "-o", tmp_path / "a.log")
    logged = rows(tmp_path / "a.log")
    single = [row for row in logged if (row["orig_pkts"], row["resp_pkts"]) == ("1", "0")]
    sizes = {(row["duration"], row["orig_bytes"], row["resp_bytes"]) for row in single}
    assert sizes == {("-", "-", "-")}
    closed = [row for row in logged if (row["proto"], row["conn_state"]) == ("tcp", "SF")]
    starts = [Decimal(row["ts"]) for row in closed]
    ends = [Decimal(row["ts"]) + Decimal(row["duration"]) for row in closed]
    assert ends == sorted(ends)
    assert starts != sorted(starts)


def test_harmless_traffic_has_no_other_label(cli, tmp_path):
    cli("simulate", "traffic", "-o", tmp_path / "a.log", "--sites", 3, "--no-attacks")
    assert {row["label"] for row in rows(tmp_path / "a.log")} == {"benign"}


def test_attacks_are_put_on_the_hosts_of_a_background(cli, tmp_path):
    real = scenes.write(tmp_path / "real", scenes.browsing())
    cli("simulate", "traffic", "-o", tmp_path / "a.log", "--background", real)
    own = [row for row in rows(tmp_path / "a.log") if row["id.orig_h"] == scenes.LAPTOP]
    labels = Counter(row["label"] for row in own)
    assert labels["benign"] >= 400
    assert labels["c2"] > 0


def test_json_holds_the_flows_and_labels_of_the_log(cli, tmp_path):
    cli("simulate", "traffic", "-o", tmp_path / "a.log")
    cli("simulate", "traffic", "-o", tmp_path / "a.json")
    written = (tmp_path / "a.json").read_text()
    assert cli("simulate", "traffic", "-o", "-", "--format", "json").stdout == written
    flows = [row for row in map(json.loads, written.splitlines()) if "_path" not in row]
    keys = ("id.orig_h", "id.orig_p", "id.resp_h", "orig_pkts", "resp_ip_bytes", "label")
    assert [[str(flow[key]) for key in keys] for flow in flows] == [
        [row[key] for key in keys] for row in rows(tmp_path / "a.log")
    ]
    assert len(cli("flows", tmp_path / "a.json").stdout.splitlines()) == len(flows)
