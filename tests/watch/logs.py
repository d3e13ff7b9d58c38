"""Lines of logs for the service to follow."""

import json

from experiments.service import note, read_events
from tests.incidents import scenes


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
