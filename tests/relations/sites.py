"""Zeek's logs of a small site, in which programs call home by a timer."""

import random

from tests.incidents import scenes
from tests.incidents.test_names import event, lookup, write

HOST, SERVER, PROXY = "10.0.0.9", "203.0.113.99", "10.0.0.16"


def calls(period, count, host=HOST, server=SERVER, port=4444, sent=310, received=120):
    draw = random.Random(port)
    times = (period * (i + draw.uniform(0, 0.04)) for i in range(count))
    return [scenes.flow(time, host, server, port, sent, received, "tcp", 5, 0.3) for time in times]


def implant(period, count, **more):
    """TLS without a name, to an odd port of an address that the host never looked up. Any model
    should report that. The rows are those of `flows --events`."""
    asked = scenes.flow(-60, more.get("host", HOST), "10.0.0.53", 53, 30, 90, "udp")
    answer = lookup(asked, "www.wikipedia.org", "198.51.100.7")
    rows = [answer | {"_path": "dns", "duration": 0}, asked | {"ts": answer["ts"]}]
    for call in calls(period, count, **more):
        hello = event(call, version="TLSv13", cipher="C", ja4="t13i0000_0_0")
        rows += [hello | {"_path": "ssl", "duration": 0}, call | {"service": "ssl"}]
    return rows


def proxied(folder, *names, host=HOST):
    """Each name is called every 15 minutes, which is too seldom for the flows to alert."""
    flows, requests = [], []
    for number, name in enumerate(names):
        for call in calls(900, 60, host, PROXY, 3128, 500 + 900 * number, 4000):
            flows.append(call | {"ts": call["ts"] + 200 * number})
            requests.append(event(flows[-1], trans_depth=1, method="CONNECT", host=name, uri=name))
    return write(folder, conn=by_time(flows), http=by_time(requests))


def by_time(rows):
    return sorted(rows, key=lambda row: row["ts"])
