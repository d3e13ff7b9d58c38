"""Logs from a sensor that sees only what comes in."""

import json
import random

import pytest

HOST = "10.0.0.5"
NOTE = "Only one direction of the traffic was visible"


def row(time, ends, protocol, history, sent=0, received=0):
    """One packet from each end that has a letter in the history, with that payload."""
    flow = {"ts": 1_700_000_000 + time, "proto": protocol, "conn_state": "OTH", "history": history}
    flow |= zip(("id.orig_h", "id.orig_p", "id.resp_h", "id.resp_p"), ends, strict=True)
    for end, payload, case in (("orig", sent, str.isupper), ("resp", received, str.islower)):
        if any(map(case, history)):
            header = 28 if protocol == "udp" else 44
            flow |= {f"{end}_pkts": 1, f"{end}_bytes": payload, f"{end}_ip_bytes": payload + header}
    return flow


def lookups(history):
    """A burst each minute, as when a page loads."""
    draw = random.Random(1)
    times = [60 * (n // 100) + draw.uniform(0, 10) for n in range(400)]
    return [
        row(time, (HOST, port, "192.0.2.53", 53), "udp", history, 35, draw.randint(50, 300))
        for time, port in zip(times, draw.sample(range(32768, 61000), len(times)), strict=True)
    ]


def scan():
    return [row(100 + n / 50, ("192.0.2.66", 40000, HOST, n), "tcp", "S") for n in range(1, 500)]


def reflection():
    return [
        row(
            100 + n / 500, (HOST, 1024 + n, f"100.64.{n // 250}.{n % 250}", 53), "udp", "^d", 0, 999
        )
        for n in range(3000)
    ]


@pytest.fixture
def log(tmp_path):
    def write(flows):
        ordered = sorted(flows, key=lambda flow: flow["ts"])
        (tmp_path / "conn.log").write_text("".join(json.dumps(flow) + "\n" for flow in ordered))
        return tmp_path / "conn.log"

    return write


def test_answers_without_their_questions_are_no_attack(cli, log):
    summary = cli("detect", log(lookups("^d"))).stdout
    assert "No incidents" in summary
    assert NOTE in summary


def test_a_scan_and_a_reflection_flood_still_show(incidents, log):
    assert incidents(log(lookups("^d") + scan())) == [("scan", "192.0.2.66")]
    assert incidents(log(lookups("^d") + reflection())) == [("flood", HOST)]


def test_attacks_do_not_make_a_sensor_seem_to_see_one_direction(cli, log):
    for flows in (scan(), lookups("Dd") + scan() + reflection()):
        assert NOTE not in cli("detect", log(flows)).stdout


def test_what_the_sensor_saw_half_a_day_ago_does_not_count(cli, log):
    later = [flow | {"ts": flow["ts"] + 13 * 3600} for flow in lookups("^d")]
    assert NOTE in cli("detect", log(lookups("Dd") + later)).stdout


def test_the_store_remembers_what_the_sensor_sees(cli, log, tmp_path):
    cli("detect", log(lookups("^d")), "--state", tmp_path / "state")
    later = [row(400, (HOST, 40000, "192.0.2.53", 53), "udp", "^d", 0, 80)]
    assert f"{NOTE} for 1 flow" in cli("detect", log(later), "--state", tmp_path / "state").stdout
