"""Flow logs as shippers and clouds write them, and what their tools leave unsaid."""

import json
import re

import pytest

from tests.decode.frames import CLIENT, SERVER
from tests.sources.test_log_events import TIME, TS, conn, ecs, eve, lines
from tests.sources.test_logs import ARGUS, CIC, EVE, LOGS, NFDUMP

KEYS = ["ts", "id.orig_h", "id.orig_p", "id.resp_h", "id.resp_p", "proto", "duration"]
KEYS += ["orig_pkts", "resp_pkts", "orig_ip_bytes", "resp_ip_bytes"]
FLOW = [TS, CLIENT, 40000, SERVER, 80, "tcp", 2, 4, 3, 308, 656]
ROW = dict(zip(KEYS, FLOW, strict=True)) | {"conn_state": "SF", "history": "ShADdFf"}
END = "2023-11-14T22:13:22.000000+0000"
WAYS = [(CLIENT, SERVER, 40000, 80, 4, 308), (SERVER, CLIENT, 80, 40000, 3, 656)]

EVE_FLOW = EVE | {"flow_id": 1}
EVE_FLOW["flow"] = EVE["flow"] | {"end": END, "bytes_toserver": 364, "bytes_toclient": 698}
NETFLOW = [
    {"event_type": "netflow", "flow_id": 1, "proto": "TCP", "tcp": {"tcp_flags": "1b"}}
    | {"src_ip": a, "dest_ip": b, "src_port": p, "dest_port": q}
    | {"netflow": {"pkts": packets, "bytes": size + 14 * packets, "start": TIME, "end": END}}
    for a, b, p, q, packets, size in WAYS
]
NFDUMP_JSON = [
    {"type": "FLOW", "first": TIME[:23], "last": END[:23], "in_packets": packets, "in_bytes": size}
    | {"proto": 6, "tcp_flags": "...AP.SF", "src_port": p, "dst_port": q}
    | {"src4_addr": a, "dst4_addr": b}
    for a, b, p, q, packets, size in WAYS
]
GCP = [
    {
        "jsonPayload": {
            "connection": {"src_ip": a, "dest_ip": b, "src_port": p, "dest_port": q, "protocol": 6},
            "packets_sent": str(packets),
            "bytes_sent": str(size - 52 * packets),
            "start_time": "2023-11-14T22:13:20.000000001Z",
            "end_time": "2023-11-14T22:13:22Z",
            "reporter": reporter,
        }
    }
    for reporter in ("SRC", "DEST")
    for a, b, p, q, packets, size in WAYS
]
AWS_HEADER = (
    "version account-id interface-id srcaddr dstaddr srcport dstport protocol packets bytes start "
    "end action log-status\n"
)
AWS = [f"2 1 eni-0 - - - - - - - {TS} {TS + 60} - NODATA"] + [
    f"2 1 {interface} {a} {b} {p} {q} 6 {packets} {size} {TS} {TS + 2} ACCEPT OK"
    for interface in ("eni-1", "eni-2")
    for a, b, p, q, packets, size in WAYS
]
AWS_CUSTOM = [
    f"{TS + 2} {TS} {size} {packets} 6 {q} {p} {b} {a} {3 if q == 80 else 19} 10.0.0.1 eni-1 OK"
    for a, b, p, q, packets, size in WAYS
]
AWS_CUSTOM_HEADER = (
    "end start bytes packets protocol dstport srcport dstaddr pkt-srcaddr tcp-flags srcaddr "
    "interface-id log-status\n"
)
PAIR = f"{CLIENT},{SERVER},40000,80"
VNET = [
    tuple_
    for way in "OI"
    for tuple_ in (
        f"{TS}000,{PAIR},6,{way},B,NX,0,0,0,0",
        f"{TS + 2}000,{PAIR},6,{way},E,NX,4,308,3,656",
    )
]
NSG = [f"{TS},{PAIR},T,O,A,B,,,,", f"{TS + 2},{PAIR},T,O,A,E,4,308,3,656"]


def azure(tuples):
    groups = [{"rule": 'a "[rule]" {', "flowTuples": [one]} for one in tuples]
    return {"time": TIME, "flowRecords": {"flows": [{"aclID": "0", "flowGroups": groups}]}}


SYSLOG = "Nov 14 22:13:20 fw suricata[9]: "
FORMS = {
    "array": json.dumps([ROW]),
    "indented array": json.dumps([ROW], indent=2),
    "indented object": json.dumps(ROW, indent=2),
    "elasticsearch": json.dumps({"_index": "zeek", "_source": ROW}),
    "corelight": lines([ROW | {"_path": "conn_long"}, ROW | {"_path": "conn"}]),
    "ecs": json.dumps(
        ecs("conn", {key: ROW[key] for key in [*KEYS[:6], "conn_state"]})
        | {"event": {"duration": 2_000_000_000}, "source.packets": 4, "source.bytes": 308}
        | {"destination.packets": 3, "destination.bytes": 656}
    ),
    "rfc 3164": f"{SYSLOG}started\n{SYSLOG}{json.dumps(EVE_FLOW)}\n{SYSLOG}stopped",
    "rfc 5424": f'<174>1 {TIME} fw suricata 9 - [meta sequenceId="1"] \ufeff{json.dumps(EVE_FLOW)}',
    "eve netflow": lines(NETFLOW),
    "eve flow and netflow": lines([EVE_FLOW, *NETFLOW]),
    "eve netflow and flow": lines([*NETFLOW, EVE_FLOW]),
    "nfdump": json.dumps(NFDUMP_JSON, indent=0),
    "aws": AWS_HEADER + "\n".join(AWS),
    "aws without header": "\n".join(AWS),
    "aws with more fields": "\n".join(row + " vpc-1" for row in AWS),
    "aws export": "\n".join("2023-11-14T22:13:20.000Z " + row for row in AWS),
    "aws firehose": lines({"message": row} for row in AWS),
    "aws custom": AWS_CUSTOM_HEADER + "\n".join(AWS_CUSTOM),
    "gcp": lines(GCP),
    "gcloud": json.dumps(GCP, indent=2),
    "azure": json.dumps({"records": [azure(VNET)]}),
    "azure indented": json.dumps({"records": [azure(NSG)]}, indent=4),
    "azure records": lines(azure([one]) for one in VNET),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same_flow(flows, form):
    assert [[found[key] for key in KEYS] for found in flows(FORMS[form].encode())] == [FLOW]


def test_one_line_may_hold_any_number_of_records(flows):
    ports = range(1, 14_000)
    array = json.dumps([conn(port) | {"note": 'a \\"}'} for port in ports])
    denied = [f"{TS}000,{CLIENT},{SERVER},40000,{port},6,I,D,NX,0,0,0,0" for port in ports]
    for text, state in [(array, "SF"), (json.dumps({"records": [azure(denied)]}), "S0")]:
        assert len(text) > 2**20
        found = sorted((flow["id.resp_p"], flow["conn_state"]) for flow in flows(text.encode()))
        assert found == [(port, state) for port in ports]


def test_a_damaged_record_of_an_array_loses_no_other(flows):
    text = json.dumps([ROW, ROW | {"id.orig_h": "x"}, ROW, ROW, ROW])
    assert len(flows(text.encode(), ":1: its id.orig_h, 'x', is not an IP address")) == 4
    assert len(flows(text.replace('"x"', '"::1"')[:-9].encode(), "ends within a JSON object")) == 4
    assert flows(b"[\nNo matching flows\n]\n") == flows(b"[]") == flows(AWS[0].encode()) == []


def test_the_flags_and_verdicts_of_aws_give_the_state(flows):
    assert flows(FORMS["aws custom"].encode())[0]["conn_state"] == "SF"
    rejected = AWS[1].replace("ACCEPT", "REJECT").replace("308", "240")
    assert flows(rejected.encode())[0]["conn_state"] == "S0"


def test_a_clouds_icmp_is_a_ping_from_the_first_sender(flows):
    rows = [row.replace("40000 80 6", "0 0 1").replace("80 40000 6", "0 0 1") for row in AWS]
    (found,) = flows("\n".join(rows).encode())
    assert (found["id.orig_h"], found["id.orig_p"], found["resp_pkts"]) == (CLIENT, 8, 3)


@pytest.mark.parametrize(
    ("proto", "history", "size", "payload"),
    [("udp", "D", 1228, 1200), ("icmp", "", 84, 56), ("tcp", "S", 60, 0), ("tcp", "D", 152, 100)],
)
def test_zeeks_flow_of_one_packet_has_its_payload(flows, proto, history, size, payload):
    row = conn(9, proto) | {"history": history, "orig_pkts": 1, "orig_ip_bytes": size}
    del row["duration"], row["orig_bytes"]
    assert flows(json.dumps(row).encode())[0]["orig_bytes"] == payload


@pytest.mark.parametrize(
    ("proto", "state", "flags", "expected"),
    [
        ("UDP", "new", ("00", "00"), ("S0", 0)),
        ("UDP", "established", ("00", "00"), ("SF", 1)),
        ("TCP", "new", ("02", "00"), ("S0", 0)),
        ("TCP", "new", ("00", "00"), ("unknown", 1)),
        ("TCP", "closed", ("02", "14"), ("REJ", 1)),
    ],
)
def test_suricatas_icmp_errors_are_no_answers(flows, proto, state, flags, expected):
    counts = {"pkts_toserver": 1, "pkts_toclient": 1, "bytes_toserver": 74, "bytes_toclient": 70}
    event = eve("flow", 9, counts | {"start": TIME, "end": TIME, "state": state}, proto)
    event["tcp"] = {"tcp_flags_ts": flags[0], "tcp_flags_tc": flags[1]}
    (found,) = flows(json.dumps(event).encode())
    assert (found["conn_state"], found["resp_pkts"]) == expected


def test_a_spreadsheets_serial_date_is_not_taken_for_1970(cli, flows):
    row = f"43112.75,,0,{CLIENT},{SERVER},40000,80,TCP,......S.,1,60"
    assert flows((NFDUMP + row).encode())[0]["ts"] == 1_515_780_000
    assert flows(json.dumps(ROW | {"ts": 43112.75}).encode())[0]["ts"] == 43112.75
    early, late = (f"{t},0,udp,{CLIENT},{t},->,{SERVER},9,INT,1,60,60,1\n" for t in (5, 43112))
    assert [flow["ts"] for flow in flows((ARGUS + early + late).encode())] == [5, 43112]
    refusal = cli("flows", "-", stdin=(ARGUS + late).encode(), status=1).stderr
    assert "a spreadsheet's days" in refusal


def test_a_spreadsheets_other_dates_are_read_if_they_are_clear(cli, flows):
    def log(*times):
        rows = (f"{t},,0,{CLIENT},{SERVER},{n},80,TCP.,......S.,1,60" for n, t in enumerate(times))
        return (NFDUMP + "\n".join(rows)).encode()

    found = flows(log("30.11.2023 00:00", "30/11/2023 00:00", "01/12/2023 00:00", "1.7013888E+09"))
    assert [(one["ts"] - 1_701_302_400) / 86400 for one in found] == [0, 0, 1, 1]
    assert {one["proto"] for one in found} == {"tcp"}
    for time, cause in [
        ("01/12/2023 00:00", "its day and month"),
        ("1.7014E+12", "has rounded it"),
    ]:
        assert cause in cli("flows", "-", stdin=log(time), status=1).stderr


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\x0c\xa5\x02\x00", "a binary file of nfcapd; convert it with"),
        (b"PAR1\x15\x04", "a Parquet file; convert it"),
        (b"Jan 5 09:00:00 fw filterlog[1]: 5,,,0,em0,match,pass,in,4", "filterlog of pfSense"),
        ("\n".join(AWS_CUSTOM).encode(), "put their names in a first line"),
        (AWS_HEADER.replace(" packets", "").encode(), "needs the AWS flow log columns 'packets'"),
        (json.dumps(azure([f"{TS},{PAIR},T,O,A"])).encode(), "switch the log to version 2"),
        (lines([ROW, *[ROW | {"ts": "x"}] * 2]).encode(), "cannot be used: 2 of 3 records"),
        (b'{"method": "GET", "message": "hello"}', "no record of Zeek's conn.log"),
    ],
)
def test_an_input_that_cannot_be_used_is_refused_with_the_cause(cli, content, cause):
    assert cause in cli("detect", "-", stdin=content, status=1).stderr


def test_a_table_in_parquet_is_refused_with_the_way_to_convert_it(cli, tmp_path):
    (tmp_path / "table").write_bytes(b"PAR1\x15\x04")
    arguments = ["train", tmp_path / "table", "-o", tmp_path / "model"]
    assert "a Parquet file; convert it" in cli(*arguments, status=1).stderr


@pytest.mark.parametrize(
    ("steps", "counts"),
    [
        ([(0, "B", "0,0,0,0")], [1, 40, 0]),
        ([(0, "B", "0,0,0,0"), (240, "E", "0,0,0,0")], [1, 40, 0]),
        ([(0, "B", "0,0,0,0"), (240, "E", "1,44,0,0")], [1, 44, 0]),
        ([(0, "B", "0,0,0,0"), (9, "E", "1,44,1,40")], [1, 44, 1]),
        ([(0, "B", "0,0,0,0"), (300, "C", "0,0,0,0"), (400, "E", "4,308,3,656")], [4, 308, 3]),
        ([(0, "B", "0,0,0,0"), (300, "C", "4,308,3,656"), (400, "E", "2,80,1,40")], [6, 388, 4]),
        ([(9, "E", "4,308,3,656"), (0, "B", "0,0,0,0")], [4, 308, 3]),
    ],
)
def test_the_packet_that_begins_an_azure_flow_counts_once(flows, steps, counts):
    tuples = [f"{TS + time}000,{PAIR},6,O,{step},NX,{sent}" for time, step, sent in steps]
    (found,) = flows(json.dumps(azure(tuples)).encode())
    assert [found[key] for key in ("orig_pkts", "orig_ip_bytes", "resp_pkts")] == counts


def test_records_that_aws_lost_are_reported(cli, flows):
    skipped = AWS[0].replace("NODATA", "SKIPDATA")
    assert len(flows("\n".join([*AWS, skipped]).encode(), ":6: AWS lost the records")) == 1
    assert "SKIPDATA" in cli("detect", "-", stdin=(AWS_HEADER + skipped).encode(), status=1).stderr


def test_events_do_not_make_up_for_flows_that_are_cut_off(cli, flows):
    hello = eve("tls", 9, {"sni": "a.example"})
    good = lines([EVE_FLOW, *[hello] * 5])
    cut_flows, cut_events = ((json.dumps(one)[:-9] + "\n") * 2 for one in (EVE_FLOW, hello))
    refusal = cli("detect", "-", stdin=(good + cut_flows).encode(), status=1).stderr
    assert "most of its flows cannot be used: 2 of 3" in refusal
    assert len(flows((good + cut_events).encode(), "skipped: 2")) == 1


@pytest.mark.parametrize(
    ("record", "key"),
    [
        (ROW | {"local_orig": True}, "conn_state"),
        ({key: ROW[key] for key in [*KEYS[:6], "conn_state"]}, "conn_state"),
        (EVE_FLOW, "event_type"),
        (NFDUMP_JSON[0], "in_packets"),
        (GCP[0], "packets_sent"),
    ],
)
def test_a_flow_without_its_telling_field_is_a_bad_line(cli, record, key):
    lacking = re.sub(f'"{key}": ("[^"]*"|[0-9]+)', f'"{key}": null', lines([record]))
    refusal = cli("detect", "-", stdin=(lines([record]) + lacking * 2).encode(), status=1).stderr
    assert re.search(f":2: it has no .*{key}; most of the file", refusal)


def test_zeeks_other_logs_are_no_bad_lines(flows):
    notice = {key: ROW[key] for key in KEYS[:6]} | {"note": "SSL::Invalid_Server_Cert"}
    assert len(flows(lines([notice, ROW, notice]).encode())) == 1


def test_the_first_day_of_1970_is_no_serial_date(flows):
    noon = "1970-01-01T12:30:00"
    logs = [
        json.dumps(EVE | {"flow": EVE["flow"] | {"start": noon, "end": noon}}),
        json.dumps(NFDUMP_JSON[0] | {"first": 45000, "last": 45001}),
        f"{ARGUS}1970/01/01 12:30:00,0,udp,{CLIENT},5,->,{SERVER},9,INT,1,60,60,1",
        f"{NFDUMP}{noon},,0,{CLIENT},{SERVER},40000,80,TCP,......S.,1,60",
    ]
    assert [flows(log.encode())[0]["ts"] for log in logs] == [45000] * 4


def test_a_flow_counts_once_whatever_its_estimates(cli, tmp_path):
    paths = [tmp_path / name for name in ("array", "ecs", "eve")]
    for path in paths:
        path.write_text(FORMS.get(path.name, json.dumps(EVE_FLOW).replace("698", "710")))
    assert len(cli("flows", *paths).stdout.splitlines()) == 1


PYTHON_CIC = CIC.replace("\n", ",fwd_pkt_len_min,fwd_seg_size_min\n")
PYTHON_CIC += f"{CLIENT},40000,{SERVER},53,17,2026-01-05 09:00:00,0.5,1,1,80,90,0,0,0,80,20"
NFDUMP_ROW = f"{NFDUMP}{TS},,0.5,{CLIENT},{SERVER},40000,80,TCP,......S.,1,60"


@pytest.mark.parametrize(
    ("log", "old", "new", "cause"),
    [
        (FORMS["array"], "40000", "null", "it has no id.orig_p"),
        (json.dumps(EVE_FLOW), "364", '"n/a"', "'n/a', is not a number"),
        (AWS[1], "40000", "NaN", "'NaN', is not a number"),
        (json.dumps(GCP[0]), '"protocol": 6', '"protocol": "n/a"', "of a protocol"),
        (NFDUMP_ROW, "0.5,", ",", "it has no td"),
        (NFDUMP_ROW, "TCP", "<b>TCP</b>", "of a protocol"),
        (LOGS["argus"], "978", "", "it has no TotBytes"),
        (PYTHON_CIC, "0.5,", "NaN,", "'NaN', is not a number"),
        (PYTHON_CIC, "2026-01-05", "1/5/2026", "its day and month"),
    ],
    ids=lambda text: text[:12],
)
def test_a_needed_value_is_not_guessed(cli, flows, log, old, new, cause):
    assert len(flows(log.encode())) == 1
    assert cause in cli("flows", "-", stdin=log.replace(old, new).encode(), status=1).stderr


def test_an_azure_flow_may_end_in_the_next_file(cli, tmp_path):
    paths = [tmp_path / "first", tmp_path / "second"]
    paths[0].write_text(json.dumps(azure([VNET[0]])))
    paths[1].write_text(json.dumps(azure([VNET[1].replace(str(TS + 2), str(TS + 200))])))
    (found,) = map(json.loads, cli("flows", *paths).stdout.splitlines())
    assert (found["duration"], found["orig_pkts"], found["orig_ip_bytes"]) == (200, 4, 308)
