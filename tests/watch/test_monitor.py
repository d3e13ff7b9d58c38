"""The server of /metrics and /healthz."""

import contextlib
import json
import re
import select
import socket
import unicodedata

import pytest

from experiments.service import wait_for
from tests.cli import network
from tests.watch.logs import append


@pytest.fixture
def running(watch, log):
    log.touch()
    return watch("--follow", log)


@pytest.fixture
def connect(running):
    port = int(running.url.rsplit(":", 1)[1])
    with contextlib.ExitStack() as sockets:
        yield lambda: sockets.enter_context(socket.create_connection(("127.0.0.1", port), 60))


def is_closed(client):
    """For a client that has not finished a request, and so gets nothing else to read."""
    poll = select.poll()
    poll.register(client, select.POLLIN)
    return bool(poll.poll(0))


def ask(client, request):
    client.sendall(request)
    return client.makefile("rb").read()


@pytest.mark.threads
def test_idle_and_slow_clients_hold_up_neither_a_check_nor_a_stop(running, connect):
    clients = [connect() for _ in range(400)]
    for client in clients[-50:]:
        client.sendall(b"GET /healthz HTTP/1.1\r\nHost: ")
    assert running.get("/healthz")[0] == 200
    wait_for(lambda: all(map(is_closed, clients[:-128])))

    def trickle_until_it_ends():
        with contextlib.suppress(OSError):
            clients[-1].sendall(b"x")
        return running.process.poll() is not None

    running.process.terminate()
    wait_for(trickle_until_it_ends)
    assert running.process.returncode == 0


def test_a_client_that_trickles_is_cut_off(running, connect):
    client = connect()
    client.sendall(b"GET /")

    def trickle():
        with contextlib.suppress(OSError):
            client.sendall(b"x")
        return is_closed(client)

    wait_for(trickle)  # In its minute, this sends too little to reach the limit on size.
    assert running.get("/healthz")[0] == 200


@pytest.mark.parametrize(
    "start",
    [
        b"GET /",
        b"GET /healthz HTTP/1.1\r\nHost: ",
        b"POST /healthz HTTP/1.1\r\nHost: a\r\nContent-Length: 999999999\r\n\r\n",
        b"GET /healthz HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\nfffffff\r\n",
    ],
)
def test_an_endless_request_is_refused_and_not_stored(running, connect, start):
    def peak():
        return int(running.status("VmHWM").split()[0])

    running.get("/healthz")
    before, client = peak(), connect()
    with pytest.raises(ConnectionError):
        client.sendall(start + b"x" * 100_000_000)
    assert peak() - before < 20_000
    assert running.get("/healthz")[0] == 200


def test_only_its_paths_and_methods_are_served(running, connect):
    assert running.get("/healthz?verbose=1")[0] == 200
    assert running.get("/")[0] == 404
    assert ask(connect(), b"DELETE /metrics HTTP/1.0\r\n\r\n").split()[1] == b"405"
    head = ask(connect(), b"HEAD /metrics HTTP/1.1\r\nHost: a\r\n\r\n")
    assert head.startswith(b"HTTP/1.1 200")
    assert head.endswith(b"\r\n\r\n")


def has_controls(text):
    return any(unicodedata.category(c) in ("Cc", "Cf") for c in text)


def test_class_names_are_printable_and_stay_distinct(watch, cli, quick, log, tmp_path):
    names = {"scan": "a\x1b\x7fb", "flood": "a\\u001b\\u007fb"}
    table = network.write(tmp_path / "train.csv", web=4000, dns=2000, scan=600, flood=600)
    text = table.read_text()
    table.write_text(re.sub("scan|flood", lambda found: names[found[0]], text))
    cli("train", table, "-o", tmp_path / "model", *quick)
    for kind in names:
        rows = network.write(tmp_path / "rows.csv", labelled=False, **{kind: 100}).read_text()
        append(log, rows.split("\n", 1)[1] if log.exists() else rows)
    running = watch("--follow", log, "-m", tmp_path / "model")
    running.wait_for(lambda: running.metric("incidents_total") == 2)

    metrics = running.get("/metrics")[1]
    assert not has_controls(metrics.replace("\n", ""))
    labels = {json.loads(label) for label in re.findall(r'\{class=(".*")\} 1', metrics)}
    assert labels == {r"a\u001b\u007fb", r"a\\u001b\\u007fb"}
    assert labels == {
        k for k, n in json.loads(running.get("/healthz")[1])["incidents"].items() if n
    }


def test_health_errors_are_printable(watch, tmp_path):
    running = watch("--follow", tmp_path / "a\x1b\u202eb.log")
    (error,) = running.wait_for(lambda: json.loads(running.get("/healthz")[1])["troubles"])
    assert r"a\u001b\u202eb.log" in error
