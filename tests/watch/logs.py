"""Lines of logs for the service to follow."""

import json
from datetime import UTC, datetime

from experiments.service import note, read_events
from tests.incidents import scenes

EVE_ENDS = ("src_ip", "src_port", "dest_ip", "dest_port")


def lines(*flows):
    return [json.dumps(flow) + "\n" for scene in flows for flow in scene]


def scanner(number):
    return f"198.18.{number // 250}.{number % 250 + 1}"


def short_scan(number):
    """A scan between hosts of its own, ten minutes after the one before."""
    return scenes.scan(scanner(number), scanner(number).replace(".18.", ".19."), 600 * number)[:150]


def append(path, text):
    with path.open("a") as file:
        file.write("".join(text))


def ids(events):
    return {note(event, "incident_id") for event in events}


def suspects(events):
    return {event["src_ip"] for event in events if note(event, "class") == "scan"}


def as_tsv(flows):
    return ["\t".join(map(str, flow.values())) + "\n" for flow in flows]


TSV_HEADER = "#separator \\x09\n#fields\t" + "\t".join(scenes.scan()[0]) + "\n"


def hellos(flows):
    """A row of ssl.log for each HTTPS flow, with a name of its own."""
    ends = ("id.orig_h", "id.orig_p", "id.resp_h", "id.resp_p")
    return [
        {"ts": flow["ts"] + 0.01, **{end: flow[end] for end in ends}}
        | {"version": "TLSv13", "server_name": f"n{flow['id.orig_p']}.example", "established": True}
        for flow in flows
        if flow["id.resp_p"] == 443
    ]


def assert_named(path, flows):
    """The file of `--flows` has these flows, each with the name of its hello."""
    logged = read_events(path)
    assert len(logged) == len(flows)
    names = {row["id.orig_p"]: row["server_name"] for row in hellos(flows)}
    assert {f["id.orig_p"]: f.get("server_name") for f in logged if f["id.resp_p"] == 443} == names


def eve(time, kind, port, is_reply=False, **more):
    ends = [(scenes.LAPTOP, port), ("198.51.100.1", 443)]
    source, target = ends[::-1] if is_reply else ends
    event = {"timestamp": eve_time(time), "event_type": kind, "proto": "TCP"}
    return event | dict(zip(EVE_ENDS, source + target, strict=True)) | more


def eve_time(time):
    return datetime.fromtimestamp(scenes.START + time, UTC).strftime("%Y-%m-%dT%H:%M:%S.%f+0000")


def eve_hello(time, port):
    return eve(time, "tls", port, tls={"sni": f"n{port}.example"})


def eve_records(minute, port):
    """Both directions of one minute of a connection that began at minute 0."""
    start, end = 60 * minute, 60 * minute + 59
    counts = {"pkts": 10, "bytes": 5000, "start": eve_time(start), "end": eve_time(end)}
    flags = {"tcp_flags": "18" if minute else "1a"}
    return [eve(end, "netflow", port, back, netflow=counts, tcp=flags) for back in (False, True)]


def joined(path):
    """The name and both ends' packets of each flow in the file of `--flows`."""
    return [(f.get("server_name"), f["orig_pkts"], f["resp_pkts"]) for f in read_events(path)]
