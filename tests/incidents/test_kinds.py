"""Kinds of attack that the built-in model must find, and look-alikes that it must leave alone."""

import random

import pytest

from tests.incidents import scenes
from tests.incidents.scenes import LAPTOP, VICTIM, flow


def stranger(number):
    return f"100.64.{number // 250}.{number % 250 + 1}"


def login(time, source, target, port=22):
    """SSH, with one wrong password."""
    return flow(time, source, target, port, 1350 + round(time) % 3 * 16, 1980, "tcp", 13, 3.4)


def on_another_port():
    return [login(4 * i, LAPTOP, VICTIM, 50022) for i in range(80)]


def at_a_database():
    return [
        flow(i / 40, LAPTOP, VICTIM, 5432, 110 + i % 7, 135, "tcp", 6, 0.004) for i in range(300)
    ]


def in_few_connections():
    return [flow(i, LAPTOP, VICTIM, 445, 600_000, 360_000, "tcp", 2100, 50) for i in range(3)]


def over_kerberos():
    return [flow(i / 8, LAPTOP, VICTIM, 88, 190 + i % 9, 120, "udp", 1, 0.001) for i in range(90)]


def over_many_servers():
    return [login(60 + 2 * i, LAPTOP, f"10.1.1.{i + 1}") for i in range(45)]


def sweep():
    return [flow(i / 5, LAPTOP, f"10.1.1.{i + 1}", 22) for i in range(250)]


def time_server():
    return [flow(i / 250, stranger(i), VICTIM, 123, 48, 48, "udp", 1, 3e-4) for i in range(9000)]


def resolver():
    draw = random.Random(1)
    sizes = [(draw.randint(28, 55), draw.randint(60, 250)) for _ in range(9000)]
    return [
        flow(i / 150, stranger(draw.randrange(4000)), VICTIM, 53, *pair, "udp", 1, 0.01)
        for i, pair in enumerate(sizes)
    ]


def antivirus():
    draw = random.Random(1)
    flows = []
    for time in sorted(draw.uniform(0, 900) for _ in range(700)):
        asked = draw.randint(92, 98)
        sizes = (asked, asked + draw.choice([16, 75, 75]))
        flows.append(
            flow(time, LAPTOP, "192.0.2.53", 53, *sizes, "udp", 1, draw.uniform(0.02, 0.05))
        )
    return flows


def mtr():
    probes = (flow(i / 10, LAPTOP, "203.0.113.9", 33000 + i, 32, 0, "udp") for i in range(1500))
    return [probe | {"id.orig_p": 45000} for probe in probes]


def neighbour_discovery():
    ends = (("fe80::1", f"ff02::1:ff00:{i % 200:x}") for i in range(600))
    asked = (flow(i / 2, *pair, 136, 24, 0, "udp") for i, pair in enumerate(ends))
    icmp = {"proto": "icmp", "id.orig_p": 135, "conn_state": "OTH", "orig_ip_bytes": 72}
    return [one | icmp | {"history": ""} for one in asked]


@pytest.mark.parametrize(
    "scene", [on_another_port, at_a_database, in_few_connections, over_kerberos, over_many_servers]
)
def test_guessing_is_found(incidents, tmp_path, scene):
    log = scenes.write(tmp_path / "conn.log", scene(), scenes.browsing())
    assert incidents(log) == [("bruteforce", LAPTOP)]


def test_guessing_after_a_sweep_is_an_incident_of_its_own(incidents, tmp_path):
    log = scenes.write(tmp_path / "conn.log", sweep(), over_many_servers())
    assert incidents(log) == [("bruteforce", LAPTOP), ("scan", LAPTOP)]


def test_guessing_from_many_sources_is_one_incident(events, tmp_path):
    logins = [login(9 * i, stranger(i * 7 % 90), VICTIM) for i in range(700)]
    (event,) = events(scenes.write(tmp_path / "conn.log", logins))
    notes = event["alert"]["metadata"]
    assert (notes["class"], event["dest_ip"], notes["suspects"]) == (["bruteforce"], VICTIM, ["90"])


def test_a_short_tunnel_from_one_port_is_found(incidents, tmp_path):
    tunnel = [flow(0, LAPTOP, "203.0.113.53", 53, 36_000, 120_000, "udp", 300, 20)]
    assert incidents(scenes.write(tmp_path / "conn.log", tunnel)) == [("tunnel", LAPTOP)]


@pytest.mark.parametrize("scene", [time_server, resolver, antivirus, mtr, neighbour_discovery])
def test_a_look_alike_is_quiet(incidents, tmp_path, scene):
    assert incidents(scenes.write(tmp_path / "conn.log", scene(), scenes.browsing())) == []
