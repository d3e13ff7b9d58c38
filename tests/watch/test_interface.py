import json
import signal
import socket
import subprocess
from pathlib import Path

import pytest

from experiments.namespaces import LINK, two_hosts
from experiments.payloads import client_hello, records
from experiments.service import named


@pytest.fixture
def hosts(as_root, monkeypatch):
    # LeakSanitizer cannot look into a process that has changed its user.
    monkeypatch.setenv("ASAN_OPTIONS", "detect_leaks=0")
    monkeypatch.delenv("SUDO_USER", raising=False)
    with two_hosts() as (client, server), server.inside():
        yield client, server


def knock(client, server, kind, ports):
    with client.inside():
        for port in ports:
            with socket.socket(type=kind) as caller:
                if caller.connect_ex((server.address, port)) == 0:
                    caller.send(b"")


def talk(client, server):
    with socket.create_server((server.address, 80)) as listener:
        for size in range(1000, 60_000, 9000):
            with client.inside(), socket.create_connection((server.address, 80)) as caller:
                caller.send(b"GET")
                with listener.accept()[0] as answerer:
                    answerer.recv(3)
                    answerer.sendall(bytes(size))
                while caller.recv(65536):
                    pass


def without_times(text):
    flows = [json.loads(line) for line in text.splitlines()]
    return sorted(json.dumps(flow | {"ts": 0, "duration": 0}) for flow in flows)


@pytest.mark.threads
def test_a_live_link_gives_the_flows_and_incidents_of_its_capture(
    hosts, watch, cli, events, tmp_path
):
    client, server = hosts
    capture, flows = tmp_path / "link.pcap", tmp_path / "flows"
    running = watch("--interface", LINK, "--filter", "not port 9", "--flows", flows)
    dump = ["tcpdump", "-i", LINK, "-B", "32768", "-Z", "root", "-w", capture, "not port 9"]
    with subprocess.Popen(dump, stderr=subprocess.PIPE) as tcpdump:
        try:
            assert b"listening" in tcpdump.stderr.readline()
            talk(client, server)
            knock(client, server, socket.SOCK_STREAM, range(1, 1000))
            knock(client, server, socket.SOCK_DGRAM, [53, 123])
            running.wait_for(lambda: running.events)  # No packet has come since, to tell the time.
        finally:
            tcpdump.terminate()
    assert named(running.stop()) == named(events(capture)) == [("scan", client.address)]
    assert without_times(flows.read_text()) == without_times(cli("flows", capture).stdout)
    assert flows.read_text().count("\n") > 1000


def test_datagrams_are_judged_while_their_flows_are_still_open(hosts, watch):
    client, server = hosts
    running = watch("--interface", "any", "--filter", "udp")
    knock(client, server, socket.SOCK_DGRAM, range(1, 1000))
    assert named(running.wait_for(lambda: running.events)) == [("scan", client.address)]
    assert running.metric("table_fill_ratio", "flows") > 0


def is_promiscuous(host, name):
    shown = subprocess.check_output(["ip", "-n", host.namespace, "-d", "-j", "link", "show", name])
    return json.loads(shown)[0]["promiscuity"] > 0


def test_any_makes_each_port_promiscuous_while_it_runs(hosts, watch):
    _, server = hosts
    server.ip("link", "add", "switch", "type", "bridge")
    running = watch("--interface", "any")
    assert is_promiscuous(server, LINK)
    assert not is_promiscuous(server, "switch")
    server.ip("link", "add", "later", "type", "veth", "peer", "its-peer")
    running.wait_for(lambda: is_promiscuous(server, "later"))
    running.stop()
    assert not is_promiscuous(server, LINK)


def test_any_counts_a_bridged_packet_once(hosts, watch, tmp_path):
    client, server = hosts
    server.ip("address", "flush", "dev", LINK)
    server.ip("link", "add", "switch", "up", "type", "bridge")
    server.ip("link", "set", LINK, "master", "switch")
    server.ip("address", "add", f"{server.address}/24", "dev", "switch")
    running = watch("--interface", "any", "--filter", "udp port 9", "--flows", tmp_path / "flows")
    with client.inside(), socket.socket(type=socket.SOCK_DGRAM) as sender:
        for size in range(100):
            sender.sendto(bytes(size), (server.address, 9))
    running.wait_for_inputs(200)
    copies = running.metric("duplicate_packets_total")
    running.stop()
    assert copies > 90  # On a busy machine, the first few may lag too much.
    assert json.loads((tmp_path / "flows").read_text())["orig_pkts"] == 200 - copies


def test_a_long_hello_in_one_packet_is_read(hosts, watch, tmp_path):
    client, server = hosts
    running = watch("--interface", LINK, "--filter", "tcp", "--flows", tmp_path / "flows")
    with socket.create_server((server.address, 443)) as listener, client.inside():
        with socket.create_connection((server.address, 443)) as caller:
            caller.sendall(records(client_hello(b"a.example", padding=3500)))
        listener.accept()[0].close()
    running.wait_for_inputs(6)
    running.stop()
    assert json.loads((tmp_path / "flows").read_text())["server_name"] == "a.example"


def test_privileges_are_gone_in_every_thread(hosts, watch):
    running = watch("--interface", LINK)
    assert "0" not in running.status("Uid").split() + running.status("Gid").split()
    for task in Path(f"/proc/{running.process.pid}/task").iterdir():
        status = dict(line.split(":", 1) for line in (task / "status").read_text().splitlines())
        assert int(status["CapPrm"], 16) == 0
        assert int(status["NoNewPrivs"]) == 1


def test_packets_that_find_no_room_are_counted(hosts, watch):
    client, server = hosts
    running = watch("--interface", LINK, "--filter", "udp")
    running.process.send_signal(signal.SIGSTOP)
    with client.inside(), socket.socket(type=socket.SOCK_DGRAM) as sender:
        for _ in range(100_000):
            sender.sendto(bytes(1000), (server.address, 9))
    running.process.send_signal(signal.SIGCONT)
    dropped = running.wait_for(lambda: running.metric("dropped_total", "buffer_full"))
    running.wait_for(lambda: running.metric("inputs_total") + dropped > 99_000)
    assert running.metric("inputs_total") + dropped <= 100_000


def test_a_link_that_goes_down_is_waited_for_and_one_that_goes_away_ends_it(hosts, watch):
    client, server = hosts
    running = watch("--interface", LINK)
    for state in ("down", "up"):
        server.ip("link", "set", LINK, state)
    knock(client, server, socket.SOCK_STREAM, range(1, 300))
    running.wait_for_inputs(500)
    server.ip("link", "delete", LINK)
    assert running.process.wait(60) == 1
    assert "disappeared" in running.messages
    assert named(running.events) == [("scan", client.address)]


def test_a_bad_name_or_filter_is_refused(hosts, cli):
    assert "No such device" in cli("watch", "--interface", "absent0", status=1).stderr
    assert "--filter: " in cli("watch", "--interface", LINK, "--filter", "prot 1", status=1).stderr
