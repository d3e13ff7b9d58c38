"""Small scenes as Zeek's JSON. They share no code with the simulator that trained the model."""

import json
import random

START = 1_700_000_000
SCANNER, VICTIM, LAPTOP = "192.0.2.66", "192.0.2.10", "192.0.2.20"


def flow(time, source, target, port, sent=0, received=0, proto="tcp", packets=1, seconds=0.0):
    header = 52 if proto == "tcp" else 28
    replies = packets if received else 0
    history = "Dd" if proto == "udp" else "ShADadFf"
    return {
        "ts": START + time,
        "id.orig_h": source,
        "id.orig_p": 33000 + round(time * 1000) % 28000,
        "id.resp_h": target,
        "id.resp_p": port,
        "proto": proto,
        "duration": seconds,
        "orig_bytes": sent,
        "resp_bytes": received,
        "conn_state": "SF" if received else "S0",
        "history": history if received else history[0],
        "orig_pkts": packets,
        "orig_ip_bytes": sent + header * packets,
        "resp_pkts": replies,
        "resp_ip_bytes": received + header * replies,
    }


def browsing(host=LAPTOP, pages=200, seed=1):
    draw, time, flows = random.Random(seed), 0, []
    for _ in range(pages):
        time += draw.expovariate(0.2)
        asked = draw.randint(28, 50)
        flows.append(flow(time, host, "192.0.2.53", 53, asked, asked + 60, "udp", seconds=0.02))
        size, server = int(draw.lognormvariate(9.5, 1.2)), f"198.51.100.{draw.randint(1, 90)}"
        sent, seconds = draw.randint(700, 4000), draw.expovariate(0.3)
        flows.append(
            flow(time + 0.03, host, server, 443, sent, size, "tcp", 9 + size // 1400, seconds)
        )
    return flows


def scan(source=SCANNER, target=VICTIM, start=100):
    return [flow(start + port * 0.023, source, target, port) for port in range(1, 1001)]


def flood():
    sources = (f"100.64.{i // 250}.{i % 250 + 1}" for i in range(3000))
    return [flow(300 + i / 1000, source, "192.0.2.80", 80) for i, source in enumerate(sources)]


def spray(bots, target=VICTIM):
    """A flood at random ports, which lasts as long as the scan."""
    draw = random.Random(1)
    sources = [f"100.64.{i // 250}.{i % 250 + 1}" for i in range(bots)]
    return [
        flow(100 + i / 400, draw.choice(sources), target, draw.randrange(1024, 65536))
        for i in range(10_000)
    ]


def reset(flows, letter):
    """As Zeek logs them if each packet comes from port 80 without a plain SYN, and gets a reset."""
    return [
        one
        | {"id.orig_h": one["id.resp_h"], "id.orig_p": one["id.resp_p"]}
        | {"id.resp_h": one["id.orig_h"], "id.resp_p": 80, "resp_pkts": 1, "resp_ip_bytes": 40}
        | {"orig_ip_bytes": 40, "conn_state": "RSTO", "history": f"^{letter}R"}
        for one in flows
    ]


def guessing():
    ends = ("203.0.113.7", "192.0.2.22", 22)
    return [
        flow(400 + 7 * i, *ends, 1400 + i % 5, 1900, "tcp", 14, 6 + i % 3 / 9) for i in range(60)
    ]


def beacon(host="192.0.2.31", target="203.0.113.99"):
    times = (10 * i + i % 3 for i in range(200))
    return [flow(time, host, target, 4444, 310, 120, "tcp", 5, 0.3) for time in times]


def tunnel():
    return [flow(500, "192.0.2.32", "203.0.113.53", 53, 1_800_000, 2_600_000, "udp", 9000, 900)]


def write(path, *scenes):
    """In the order in which the flows end, as a sensor logs them."""
    flows = sorted(
        (one for scene in scenes for one in scene), key=lambda f: f["ts"] + f["duration"]
    )
    path.write_text("".join(json.dumps(one) + "\n" for one in flows))
    return path


def labelled(scene, label, **more):
    return [one | {"label": label} | more for one in scene]
