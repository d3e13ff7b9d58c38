"""Lines of logs for the service to follow."""

import json

from experiments.service import note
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
