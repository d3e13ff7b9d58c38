"""Flows from other tools' logs."""

import gzip
import json

import pytest

from tests.decode.frames import CLIENT, SERVER, conversation, pcap

ENDS = ["ts", "id.orig_h", "id.orig_p", "id.resp_h", "id.resp_p", "community_id", "duration"]
COUNTS = ["conn_state", "orig_pkts", "resp_pkts", "orig_ip_bytes", "resp_ip_bytes"]
CIC = (
    "Src IP,Src Port,Dst IP,Dst Port,Protocol,Timestamp,Flow Duration,Total Fwd Packet,"
    "Total Bwd packets,Total Length of Fwd Packet,Total Length of Bwd Packet,FIN Flag Count,"
    "SYN Flag Count,RST Flag Count\n"
)
ARGUS = (
    "StartTime,Dur,Proto,SrcAddr,Sport,Dir,DstAddr,Dport,State,TotPkts,TotBytes,SrcBytes,SrcPkts\n"
)
NFDUMP = "ts,te,td,sa,da,sp,dp,pr,flg,ipkt,ibyt\n"
EVE = {
    "timestamp": "2001-01-01T00:00:00.000000+0000",
    "event_type": "flow",
    "src_ip": CLIENT,
    "src_port": 40000,
    "dest_ip": SERVER,
    "dest_port": 80,
    "proto": "TCP",
    "flow": {
        "pkts_toserver": 4,
        "pkts_toclient": 3,
        "bytes_toserver": 316,
        "bytes_toclient": 662,
        "start": "2023-11-15T00:13:20.000000+0200",
        "end": "2023-11-15T00:13:20.006000+0200",
    },
    "tcp": {"tcp_flags_ts": "1b", "tcp_flags_tc": "1b"},
}
LOGS = {
    "eve": '{"event_type":"dns","dns":{"id":1}}\n' + json.dumps(EVE),
    "argus": ARGUS + "2023/11/14 22:13:20,0,arp,192.0.2.1,,who,192.0.2.9,,INT,1,60,60,1\n"
    f"2023/11/14 22:13:20.000000,0.006,tcp,{CLIENT},40000,->,{SERVER},0x0050,FSPA_FSPA,7,978,316,4",
    "nfdump": NFDUMP + f"2023-11-14 22:13:20,,0.006,{SERVER},{CLIENT},80,40000,TCP,...AP.SF,3,620\n"
    f"2023-11-14 22:13:20,,0.005,{CLIENT},{SERVER},40000,80,TCP,...AP.SF,4,260\n"
    "Summary\nflows,bytes\n2,880\n",
}


@pytest.fixture(scope="module")
def flow(flows):
    (one,) = flows(pcap(conversation(">S <SA >A >PA:100 <PA:500 >FA <FA")))
    return one


def table(flow, separator, prefix=""):
    return prefix + separator.join(flow) + "\n" + separator.join(map(str, flow.values())) + "\n"


@pytest.mark.parametrize("name", LOGS)
def test_each_tool_gives_the_flow_of_the_capture(flows, flow, name):
    (found,) = flows(LOGS[name].encode())
    assert [found[key] for key in ENDS + COUNTS] == [flow[key] for key in ENDS + COUNTS]


def test_cicflowmeter_gives_the_ends_the_payload_and_the_state(flows, flow):
    start = f"{CLIENT},40000,{SERVER},80,6,14/11/2023 10:13:20 PM,6000"
    rows = [f"{start},4,3,100,500,2,2,0", f"{start},1,1,0,0,0,1,1", f"{start},2,0,0,0,0,2,0"]
    found = flows((CIC + "\n".join([*rows, "8.6.0.1,0,8.0.6.4,0,0,0,1,1,0,0,0,0,0,0"])).encode())
    keys = [*ENDS, "orig_bytes", "resp_bytes"]
    assert [found[0][key] for key in keys] == [flow[key] for key in keys]
    assert [one["conn_state"] for one in found] == ["SF", "REJ", "S0"]
    (shifted,) = flows(f"{CIC}{start},0,2,0,0,0,1,0".encode())
    assert (shifted["orig_pkts"], shifted["resp_pkts"], shifted["conn_state"]) == (1, 1, "REJ")


@pytest.mark.parametrize(
    ("rest", "state"),
    [
        ("RST,2,134,74,1", "REJ"),
        ("RST,3,208,134,2", "RSTO"),
        ("RST,60,40000,2000,25", "RSTO"),
        ("REQ,3,222,222,3", "S0"),
        ("FSRPA_SRPA,60,40000,38000,30", "RSTR"),
    ],
)
def test_argus_states_are_refusals_only_without_data(flows, rest, state):
    (found,) = flows(f"{ARGUS}1700000000,1,tcp,{CLIENT},40000,->,{SERVER},80,{rest}".encode())
    assert found["conn_state"] == state


def test_nfdump_may_be_empty_or_go_on_after_its_summary(flows):
    assert flows(f"{NFDUMP}No matching flows\nSummary\nflows,bytes\n0,0\n".encode()) == []
    assert len(flows((LOGS["nfdump"] + LOGS["nfdump"].removeprefix(NFDUMP)).encode())) == 2


def test_a_line_that_is_too_long_or_a_start_in_mid_line_loses_no_other(flows, flow):
    good = json.dumps(flow)
    text = "\n".join([good[9:], good, "x" * 3_000_000, "\0" * 99 + good])
    assert (
        flows(text.encode(), ":3: a line is limited to 1 MiB; such lines were skipped: 1")
        == [flow] * 2
    )


def test_each_form_of_zeeks_log_gives_the_same_flow(flows, flow):
    other = "#fields\tts\tid.orig_h\tquery\n1\t192.0.2.1\texample.org\n"
    backwards = dict(reversed(flow.items()))
    for text in [
        "#separator \\x09\n" + other + table(backwards, "\t", "#fields\t") + other + "#close\n",
        json.dumps(flow | {"ts": "2023-11-14T22:13:20Z"}) + '\r\n{"ts":1,"query":"x"}',
        json.dumps(flow | {"ts": 1_700_000_000_000}),
        "Export\n\n" + table(flow, "|"),
        table(flow | {"id.orig_p": "40.000", "duration": "0,0060"}, ";"),
    ]:
        assert flows(text.encode()) == [flow]
    assert flows(table(flow, ",").encode("utf-16")) == [flow]


def test_icmp_has_its_type_and_code_as_ports_in_every_log(flows):
    icmp = EVE | {"proto": "ICMP", "icmp_type": 3, "icmp_code": 1}
    for text in [
        json.dumps(icmp),
        ARGUS + f"2023/11/14 22:13:20,0,icmp,{CLIENT},0x0103,->,{SERVER},0x0000,URH,1,70,70,1",
        NFDUMP + f"2023-11-14 22:13:20,,0,{CLIENT},{SERVER},0,769,ICMP,........,1,56",
        NFDUMP + f"2023-11-14 22:13:20,,0,{CLIENT},{SERVER},0,3.1,1,........,1,56",
    ]:
        (found,) = flows(text.encode())
        assert (found["proto"], found["id.orig_p"], found["id.resp_p"]) == ("icmp", 3, 1)


def test_one_way_records_pair_only_with_a_reply_that_is_near(flows):
    rows = [
        f"2023-11-14 22:13:20,,0,{SERVER},{CLIENT},5555,6666,TCP,...A.R..,1,40",
        f"2023-11-14 22:13:20,,0,{CLIENT},{SERVER},6666,5555,TCP,......S.,1,60",
        f"2023-11-14 22:13:20,,0,{SERVER},{CLIENT},0,0.0,ICMP,........,1,84",
        f"2023-11-14 22:13:20,,0,{CLIENT},{SERVER},0,8.0,ICMP,........,1,84",
        f"2023-11-14 22:13:20,,0,{CLIENT},{SERVER},7777,53,UDP,........,1,60",
        f"2023-11-14 23:13:20,,0,{SERVER},{CLIENT},53,7777,UDP,........,1,90",
    ]
    found = [(f["id.orig_h"], f["conn_state"]) for f in flows((NFDUMP + "\n".join(rows)).encode())]
    assert found == [(CLIENT, "REJ"), (CLIENT, "OTH"), (CLIENT, "S0"), (CLIENT, "SHR")]


@pytest.mark.parametrize(
    ("ports", "protocol", "asked", "reply"),
    [
        ((53644, 2222), "TCP", "...AP.SF", "...AP.SF"),
        ((36732, 50818), "TCP", "...A.RS.", "...A..S."),
        ((50000, 4500), "UDP", "........", "........"),
        ((30853, 38296), "TCP", "...A....", ".....R.."),
        ((30853, 38296), "TCP", ".......F", "...A.R.."),
    ],
)
def test_the_order_of_two_records_does_not_decide_who_began(flows, ports, protocol, asked, reply):
    rows = [
        f"2023-11-14 22:13:20,,0,{CLIENT},{SERVER},{ports[0]},{ports[1]},{protocol},{asked},3,160",
        f"2023-11-14 22:13:20,,0,{SERVER},{CLIENT},{ports[1]},{ports[0]},{protocol},{reply},1,40",
    ]
    for order in (rows, rows[::-1]):
        assert [f["id.orig_h"] for f in flows((NFDUMP + "\n".join(order)).encode())] == [CLIENT]


def test_a_little_data_shows_in_a_connection_without_timestamps(flows):
    rows = [
        f"2023-11-14 22:13:20,,1,{CLIENT},{SERVER},40000,21,TCP,...AP.SF,5,207",
        f"2023-11-14 22:13:20,,1,{SERVER},{CLIENT},21,40000,TCP,...A..SF,3,132",
    ]
    (found,) = flows((NFDUMP + "\n".join(rows)).encode())
    assert (found["orig_bytes"], found["resp_bytes"]) == (7, 0)


def test_bad_lines_are_skipped_counted_and_located(flows, flow):
    good = json.dumps(flow)
    bad = [good[:50], good[:-1] + good, good + good, good.replace(CLIENT, "host")]
    bad += [json.dumps(flow | change) for change in [{"uid": 'a"'}, {"id.orig_p": 70000}]]
    warning = "standard input:2: it is not a whole JSON object; such lines were skipped: 6"
    assert flows("\n".join([good, *bad, *[good] * 5]).encode(), warning) == [flow] * 6
    header, row = table(flow, ",").splitlines()
    lines = "\n".join([header, row[:30], '"' + row, row, row])
    assert flows(lines.encode(), ":2: it has 4 cells, and the header 17") == [flow] * 2


def test_a_file_without_flows_is_refused_with_the_cause(cli, flow):
    for text, cause in [
        ("a,b\n1,2\n", "it is not a capture, or a log of flows"),
        (CIC.replace("Src IP,", ""), "needs the CICFlowMeter columns 'Src IP', which it lacks"),
        (ARGUS.replace("Dur,", ""), "export it with: ra -n"),
        ('{"event_type":"alert"}', "no Suricata event of the type 'flow'"),
        (table(flow | {"ts": "noon"}, ","), ":2: its ts, 'noon', is not a time"),
    ]:
        assert cause in cli("flows", "-", stdin=text.encode(), status=1).stderr


def test_a_folder_gives_its_conn_logs_in_order(cli, flows, flow, tmp_path):
    assert "no Zeek log named conn.*" in cli("flows", tmp_path, status=1).stderr
    for port, name in enumerate(
        ["01/conn.00.log.gz", "01/conn.01.log.gz", "02/conn.log", "02/dns.log"]
    ):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(
            gzip.compress(json.dumps(flow | {"id.orig_p": port}).encode())
        )
    assert [one["id.orig_p"] for one in flows(tmp_path)] == [0, 1, 2]
