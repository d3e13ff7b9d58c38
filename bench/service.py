"""Measures `watch` when it is idle, how soon it reports, and what it does under overload.

It needs root, since all traffic stays between two network namespaces of its own.
"""

import json
import os
import random
import socket
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from bench.soak import megabytes
from experiments import exports
from experiments.namespaces import LINK, Host, two_hosts
from experiments.service import Watch

IDLE_SECONDS = 30
LOAD_SECONDS = 30
COLLECTOR = ("127.0.0.1", 2055)


def cpu_seconds(watch: Watch) -> float:
    tasks = Path(f"/proc/{watch.process.pid}/task").iterdir()
    return sum(int((task / "schedstat").read_text().split()[0]) for task in tasks) / 1e9


def idle(running: dict[str, Watch]) -> None:
    time.sleep(1)
    before = {name: cpu_seconds(watch) for name, watch in running.items()}
    for _ in range(IDLE_SECONDS // 15):  # As Prometheus would.
        time.sleep(15)
        for watch in running.values():
            watch.get("/metrics")
    for name, watch in running.items():
        share = (cpu_seconds(watch) - before[name]) / IDLE_SECONDS
        print(f"Idle, {name}: {share:.3%} of a core, {megabytes(watch, 'VmRSS'):.0f} MB")


def delay(name: str, watch: Watch, act: Callable[[], object]) -> None:
    reports, began = len(watch.events), time.monotonic()
    act()
    watch.wait_for(lambda: len(watch.events) > reports)
    print(f"From the first probe to the report, {name}: {time.monotonic() - began:.1f} s")


def delays(running: dict[str, Watch], client: Host, server: Host, log: Path) -> None:
    ports = range(1, 901)

    def connect() -> None:
        with client.inside():
            for port in ports:
                with socket.socket() as caller:
                    caller.connect_ex((server.address, port))

    def write() -> None:
        flow = {"id.orig_h": client.address, "id.orig_p": 40000, "id.resp_h": server.address}
        state = {"proto": "tcp", "conn_state": "S0", "orig_pkts": 1, "orig_ip_bytes": 44}
        rows = ({**flow, **state, "ts": time.time(), "id.resp_p": port} for port in ports)
        log.write_text("".join(json.dumps(row) + "\n" for row in rows))

    def export() -> None:
        records = [exports.v5_record((client.address, 40000, server.address, p)) for p in ports]
        with socket.socket(type=socket.SOCK_DGRAM) as exporter:
            for first in range(0, len(records), 30):
                datagram = exports.v5(b"".join(records[first : first + 30]), int(time.time()))
                exporter.sendto(datagram, COLLECTOR)

    for name, act in (("interface", connect), ("follow", write), ("netflow", export)):
        delay(name, running[name], act)


def offer(watch: Watch, send: Callable[[int], object], rate: float) -> float:
    """Sends at up to that rate, prints what became of it, and returns the rate that was read."""
    lags: list[float] = []
    sent, began = 0, time.monotonic()
    while (elapsed := time.monotonic() - began) < LOAD_SECONDS:
        if elapsed > len(lags) / 2:
            lags.append(watch.metric("lag_seconds"))
        if sent > rate * elapsed:
            time.sleep(0.002)
            continue
        for number in range(sent, sent + 50):
            send(number)
        sent += 50
    read_rate = watch.metric("inputs_total") / LOAD_SECONDS
    watch.wait_for(lambda: watch.metric("lag_seconds") < 0.3)
    time.sleep(1)
    read = watch.metric("inputs_total")
    dropped = sum(watch.metric("dropped_total", cause) for cause in ("buffer_full", "queue_full"))
    middle = len(lags) // 2
    print(
        f"  {sent / LOAD_SECONDS:,.0f} a second were sent, {sent / LOAD_SECONDS / read_rate:.2f} "
        f"times what it read. Of {sent:,}, it read {read:,.0f} and counted {dropped:,.0f} as "
        f"dropped. Highest lag: {max(lags[:middle]):.1f} s in the first half, "
        f"{max(lags[middle:]):.1f} s in the second. "
        f"Peak memory: {megabytes(watch, 'VmHWM'):.0f} MB."
    )
    return read_rate


def overload(folder: Path, client: Host, server: Host) -> None:
    """The service gets one thread, so that the sender has a core. Every flow is a new one."""
    draw = random.Random(1)

    def host() -> str:
        return f"10.{draw.randrange(4)}.{draw.randrange(256)}.{draw.randrange(256)}"

    def record() -> bytes:
        return exports.v5_record((host(), draw.randrange(1024, 65536), host(), 443))

    bodies = [b"".join(record() for _ in range(30)) for _ in range(20_000)]
    with socket.socket(type=socket.SOCK_DGRAM) as exporter:

        def export(number: int) -> None:
            exporter.sendto(exports.v5(bodies[number % len(bodies)], int(time.time())), COLLECTOR)

        rate = 20_000.0
        for title in ("to find what it can handle", "at twice that"):
            print(f"NetFlow datagrams of 30 records, {title}:")
            with Watch(folder / "load", "--netflow", COLLECTOR[1], "--threads", 1) as watch:
                rate = 2 * offer(watch, export, rate)

    with client.inside():
        senders = [socket.socket(type=socket.SOCK_DGRAM) for _ in range(500)]

    def knock(number: int) -> None:
        senders[number % 500].sendto(b"", (server.address, 1 + number // 500 % 60_000))

    print("Packets, at a low priority on the sender's core, which is not fast enough otherwise:")
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    options = ("--interface", LINK, "--filter", "udp", "--threads", 1)
    with Watch(folder / "load", *options, prefix=["nice", "-n", "7"]) as watch:
        offer(watch, knock, 1e7)


def main() -> None:
    with tempfile.TemporaryDirectory() as name, two_hosts() as (client, server), server.inside():
        folder = Path(name)
        log = folder / "conn.log"
        log.touch()
        with (
            Watch(folder / "a", "--interface", LINK) as interface,
            Watch(folder / "b", "--follow", log) as follow,
            Watch(folder / "c", "--netflow", COLLECTOR[1]) as netflow,
        ):
            running = {"interface": interface, "follow": follow, "netflow": netflow}
            idle(running)
            delays(running, client, server, log)
        overload(folder, client, server)


if __name__ == "__main__":
    main()
