"""Flows from the records of Argus, nfdump and cicflowmeter."""

import json
import random

import pytest

from tests.decode.frames import CLIENT, SERVER
from tests.watch.logs import eve_hello, eve_records, lines

NOW = 1_700_000_000
NFDUMP = "firstSeen,duration,proto,srcAddr,srcPort,dstAddr,dstPort,inPackets,inBytes,flags\n"
ARGUS = "StartTime,Dur,Proto,SrcAddr,Sport,DstAddr,Dport,State,TotPkts,TotBytes,SrcBytes,SrcPkts"
PYTHON_CIC = (
    "src_ip,dst_ip,src_port,dst_port,protocol,timestamp,flow_duration,flow_pkts_s,tot_fwd_pkts,"
    "tot_bwd_pkts,totlen_fwd_pkts,totlen_bwd_pkts,fwd_pkt_len_min,fwd_seg_size_min,flow_iat_min,"
    "fin_flag_cnt,syn_flag_cnt,rst_flag_cnt,psh_flag_cnt,ack_flag_cnt\n"
)


def records(time, seconds, asked, reply=None, protocol=6, ports=(40000, 443)):
    """nfdump's rows for both directions. Each is packets, bytes and flags."""
    ends = [f"{CLIENT},{ports[0]},{SERVER},{ports[1]}", f"{SERVER},{ports[1]},{CLIENT},{ports[0]}"]
    rows = zip(ends, (asked, reply), strict=True)
    return [f"{NOW + time},{seconds},{protocol},{end},{sent}\n" for end, sent in rows if sent]


def nfdump(groups, has_flags=True):
    header = NFDUMP if has_flags else NFDUMP.replace("flags", "unread")
    return (header + "".join(row for group in groups for row in group)).encode()


def argus(*rows, protocol="tcp", more=""):
    """Each row is its time, and its cells from the state on."""
    ends = f"{protocol},{CLIENT},40000,{SERVER},443"
    return "\n".join([ARGUS + more, *(f"{NOW + t},1,{ends},{rest}" for t, rest in rows)]).encode()


def packets(found):
    return [(flow["orig_pkts"], flow["resp_pkts"]) for flow in found]


def test_nfdump_counts_the_reply_in_its_out_columns(flows):
    header = NFDUMP.replace("flags", "outPackets,outBytes")
    (flow,) = flows(f"{header}{NOW},0.1,17,{CLIENT},40000,{SERVER},53,1,60,1,120".encode())
    assert (flow["conn_state"], flow["resp_pkts"], flow["resp_bytes"]) == ("SF", 1, 92)


@pytest.mark.parametrize(
    ("asked", "reply"),
    [
        ("3,180,S", None),
        ("1,44,S", "1,40,AR"),
        ("2,80,SR", "1,44,AS"),
        ("4,216,SAF", "2,112,SAF"),
        ("6,900,SAPF", "5,4000,SAPF"),
    ],
)
def test_tcp_without_flags_is_unknown_and_has_the_features_of_its_control(cli, flows, asked, reply):
    rows = [records(0, 1, asked, reply, ports=(40000, 9999))[::-1]]
    (flow,) = flows(nfdump(rows, has_flags=False))
    assert (flow["conn_state"], flow["id.orig_h"]) == ("unknown", CLIENT)
    control, found = (
        cli("flows", "-", "--features", stdin=nfdump(rows, has_flags)).stdout
        for has_flags in (True, False)
    )
    assert found == control


def test_a_dead_server_and_a_scan_show_without_flags(incidents, tmp_path):
    draw = random.Random(1)
    calls = [
        records(20 * n + draw.random(), 3, "3,180,S", ports=(50000 + n, 4444)) for n in range(150)
    ]
    probes = [
        records(n / 20, 0, "1,44,S", "1,40,AR", ports=(40000, port))
        for n, port in enumerate(draw.sample(range(1, 65536), 200))
    ]
    for name, rows in (("c2", calls), ("scan", probes)):
        (tmp_path / name).write_bytes(nfdump(rows, has_flags=False))
        assert incidents(tmp_path / name) == [(name, CLIENT)]


@pytest.mark.parametrize(("protocol", "has_flags"), [(6, True), (6, False), (17, True)])
def test_records_that_an_active_timeout_cut_are_one_flow_in_any_order(flows, protocol, has_flags):
    flags = ["SAP", "AP", "AP", "APF"]
    rows = [
        records(60 * n, 55, f"12,1100,{one}", f"6,700,{one}", protocol)
        for n, one in enumerate(flags)
    ]
    by_direction = [[pair[side] for pair in rows] for side in (0, 1)]
    for order in (rows, [pair[::-1] for pair in rows], by_direction, rows[::-1]):
        (flow,) = flows(nfdump(order, has_flags))
        assert flow == flow | {"ts": NOW, "duration": 235, "id.orig_h": CLIENT}
        assert packets([flow]) == [(48, 24)]
        assert flow["conn_state"] == ("SF" if has_flags else "unknown")


@pytest.mark.parametrize(
    ("gap", "asked", "reply", "protocol", "has_flags"),
    [
        (2, "5,500,SAPF", "5,900,SAPF", 6, True),
        (30, "5,500,SAP", "5,900,SAP", 6, True),
        (2, "1,60,S", "1,40,AR", 6, True),
        (10, "3,180,S", None, 6, True),
        (10, "5,500,SAPF", "5,900,SAPF", 6, False),
        (20, "1,76,", "1,76,", 17, True),
    ],
)
def test_calls_that_reuse_a_port_stay_apart(flows, gap, asked, reply, protocol, has_flags):
    rows = [records(gap * n, 0.2, asked, reply, protocol) for n in range(5)]
    each = (int(asked[0]), int(reply[0]) if reply else 0)
    for order in (rows, [pair[::-1] for pair in rows]):
        assert packets(flows(nfdump(order, has_flags))) == [each] * 5


def test_events_between_the_two_directions_do_not_part_them(flows):
    asked, reply = eve_records(0, 50000)
    between = [eve_hello(1000, port) for port in range(40000, 40100)]
    assert packets(flows("".join(lines([asked, *between, reply])).encode())) == [(10, 10)]


def test_a_record_for_each_datagram_still_gives_one_flow(flows):
    rows = [records(n, 0, "1,84,", "1,84,", 17) for n in range(30)]
    assert packets(flows(nfdump(rows))) == [(30, 30)]


@pytest.mark.parametrize(
    "states", [("REQ", "CON", "CON", "FIN"), ("S_", "PA_SPA", "_PA", "FA_FA")], ids=str
)
def test_argus_status_rows_are_one_flow_and_the_next_connection_another(flows, states):
    counts = ["1,74,74,1", "6,900,400,3", "1,200,0,0", "4,264,132,2"]
    rows = [
        (start + time, f"{state},{rest}")
        for start in (0, 210)
        for time, state, rest in zip((0, 5, 100, 200), states, counts, strict=True)
    ]
    found = flows(argus(*rows))
    assert packets(found) == [(6, 6)] * 2
    assert {(flow["conn_state"], flow["duration"]) for flow in found} == {("SF", 201)}


def test_argus_rows_stay_apart_after_a_close_or_a_long_silence(flows):
    assert len(flows(argus((0, "FIN,9,900,400,5"), (2, "FIN,9,900,400,5")))) == 2
    assert len(flows(argus((0, "CON,9,900,400,5"), (400, "CON,9,900,400,5")))) == 2
    assert len(flows(argus((0, "CON,2,200,90,1"), (64, "CON,2,200,90,1"), protocol="udp"))) == 2


def test_a_label_survives_the_join_and_two_labels_are_not_mixed(cli, tmp_path):
    labels = ["", "flow=From-Botnet-CC", "", "flow=From-Normal"]
    rows = [(5 * n, f"CON,4,900,400,2,{label}") for n, label in enumerate(labels)]
    (tmp_path / "flows.binetflow").write_bytes(argus(*rows, more=",Label"))
    classes = json.loads(cli("eval", tmp_path / "flows.binetflow", "--json").stdout)["classes"]
    assert {one["name"]: one["rows"] for one in classes if one["rows"]} == {"c2": 1, "benign": 1}


@pytest.mark.parametrize(
    ("rest", "counts", "state"),
    [
        ("tcp,   ->,S_,3,222", (3, 0), "S0"),
        ("tcp,   ->,S_RA,2,134", (1, 1), "REJ"),
        ("udp,   ->,INT,2,200", (2, 0), "S0"),
        ("udp,  <->,CON,2,240", (1, 1), "SF"),
        ("udp,  <-,RSP,1,240", (0, 1), "SHR"),
    ],
)
def test_a_binetflow_without_source_bytes_keeps_its_totals(flows, rest, counts, state):
    header = "StartTime,Dur,SrcAddr,Sport,DstAddr,Dport,Proto,Dir,State,TotPkts,TotBytes\n"
    (flow,) = flows(f"{header}2013/08/10 09:46:53.04,1,{CLIENT},40000,{SERVER},53,{rest}".encode())
    assert (packets([flow]), flow["conn_state"]) == ([counts], state)
    frames = flow["orig_ip_bytes"] + flow["resp_ip_bytes"] + 14 * sum(counts)
    assert frames == int(rest.split(",")[-1])


@pytest.mark.parametrize(
    ("rest", "expected"),
    [
        # Version 0.5 gives seconds, and counts the first packet twice.
        ("6,2,1.5,2,1,148,54,74,20,0.0,0,2,1,0,1", (1, 60, 0, "REJ")),
        ("17,2,1.5,2,1,144,200,72,20,0.0,0,0,0,0,0", (1, 58, 30, "SF")),
        # Version 0.1 gives microseconds, and no flags of TCP.
        ("6,2000000.0,1.0,1,1,74,54,74,20,2000000.0,1,0,0,0,0", (1, 60, 0, "unknown")),
        ("17,2000000.0,1.0,1,1,72,200,72,8,2000000.0,0,0,0,0,0", (1, 58, 30, "SF")),
    ],
)
def test_the_python_cicflowmeter_counts_whole_frames(flows, rest, expected):
    protocol, counts = rest.split(",", 1)
    row = f"{CLIENT},{SERVER},40000,53,{protocol},2026-01-05 09:00:00,{counts}"
    (flow,) = flows((PYTHON_CIC + row).encode())
    keys = ("orig_pkts", "orig_ip_bytes", "orig_bytes", "conn_state")
    assert (flow["duration"], *(flow[key] for key in keys)) == (2, *expected)
