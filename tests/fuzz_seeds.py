"""Writes the first inputs of each fuzzer under the given folder."""

import json
import sys
from pathlib import Path

from experiments import exports, payloads
from experiments.program import run
from tests.decode import frames, talks, test_links, test_meter, test_names
from tests.incidents import scenes
from tests.sources import (
    test_capture_files,
    test_folders,
    test_log_events,
    test_log_forms,
    test_logs,
)

TINY = """
spiking.layers = [4]
attention = {population = 2, width = 2, heads = 1, feed_forward = 2}
encoder = {neurons = 2, steps = 2}
training.rounds = 1
learning.memory_bytes = 0
alerts.prototypes = 2
"""
RAW_IP = 101
IS_UDP, IS_REPLY, ON_PORT_53, IS_FRAMES = 1, 2, 16, 32  # The flags of fuzz/names.cc.


def framed(link_type, packets):
    parts = (bytes([len(packet), 0, 0]) + packet for packet in packets)
    return link_type.to_bytes(2) + b"".join(parts)


def captured(talk):
    """Each link and tunnel, fragments, copies, and each form of file."""
    datagram = frames.udp(53, 40000, payloads.dns("a.example", []))
    pieces = [
        frames.ip(17, datagram[16:], fragment=2),
        frames.ip(17, datagram[:16], fragment=0x2000),
    ]
    yield from (framed(RAW_IP, packets) for packets in (talk, pieces * 2, talk[:1] * 70))
    for link_type, frame in test_meter.WRAPPED.values():
        yield framed(link_type, [frame])
    for link_type, wrap in test_links.LINKS.values():
        yield framed(link_type, [wrap(test_links.ASKED)])
    yield from (*test_capture_files.FORMS.values(), test_capture_files.SIMPLE)


def said():
    """A talk in each protocol that has names."""
    query, answer = payloads.dns("a.example"), payloads.dns("a.example", test_names.CHAIN)
    hello = payloads.client_hello(b"a.example")
    crypto = talks.crypto_frame(0, hello)
    for turns in [
        [(IS_UDP | ON_PORT_53, query), (IS_UDP | ON_PORT_53 | IS_REPLY, answer)],
        [(0, payloads.sized(2, query)), (IS_REPLY, payloads.sized(2, answer))],
        [(0, payloads.records(hello, 100)), (IS_REPLY, payloads.records(payloads.server_hello()))],
        [(0, test_names.get(b"a.example", b"Referer: http://b/\r\n")), (IS_REPLY, test_names.OK)],
        [(0, b"CONNECT a.example:443 HTTP/1.1\r\n\r\n"), (0, payloads.records(hello))],
        [(IS_UDP, talks.initial(crypto)), (IS_FRAMES, crypto)],
        [(IS_UDP, payloads.dhcp(kind, 1, {12: b"laptop"}, "192.0.2.7")) for kind in (3, 5)],
    ]:
        yield b"".join(bytes([flags, 0, 0]) + payloads.sized(2, data) for flags, data in turns)


def exported():
    """For each version, a template with every kind of field, and a record."""
    numbers = [1, 2, 4, 6, 7, 11, 21, 22, 23, 24, 32, 48, 150, 152, 154, 158, 160, 176, 233, 305]
    fields = [(8, 4), (12, 4), (27, 16), (28, 16), *((n, 2) for n in numbers), (82, 65535)]
    rates = [(1, 2), (48, 2), (34, 2), (309, 2), (310, 2), (160, 2)]
    yield [exports.v5(exports.v5_record(("192.0.2.1", 1, "192.0.2.2", 2)), 1)]
    for version in (9, 10):
        sets = [
            exports.options_template(version, 300, rates) + exports.a_set(300, b"\0\6" * 6),
            exports.template(version, 256, fields),
            exports.a_set(256, b"\0\6" * 40 + b"\1x"),
        ]
        yield [exports.message(version, one, 1) for one in sets]


def relation_table(log):
    """The last verdicts have no label, and are left out."""
    lines = run("flows", log, "--relations").splitlines(keepends=True)
    return "".join(line for line in lines if line.split(",")[6])


def model_of_traffic(folder):
    """With a network for relations, and both as small as they can be."""
    beacon = scenes.labelled(scenes.beacon(), "c2")
    log = scenes.write(folder / "tiny.log", scenes.labelled(scenes.browsing(), "benign"), beacon)
    (folder / "relations.csv").write_text(relation_table(log))
    lists = folder / "lists"
    lists.mkdir(exist_ok=True)
    for kind in ("popular", "organisations", "ordinary", "rented", "dynamic"):
        (lists / kind).write_text(f"{kind}.com\n")
    (lists / "providers").write_text("192.0.2.0/24 cloud\n")
    model, options = folder / "tiny-traffic", ("--config", folder / "tiny.toml")
    run("train", log, "-o", model, *options)
    options += ("--input", "relations", "--names", lists, "-m", model)
    run("train", folder / "relations.csv", "-o", model, *options)
    return model.read_bytes()


def main(folder):
    talk = list(frames.conversation(">S <SA >A >PA:10 <PA:20 >FA <FA"))
    capture = folder / "talk.pcap"
    folder.mkdir(parents=True, exist_ok=True)
    capture.write_bytes(frames.pcap(talk))
    archive = test_folders.zipped(folder / "talk.zip", {"talk.pcap": capture.read_bytes()})
    zeek = run("flows", capture)
    cic = test_logs.CIC + "192.0.2.1,1,192.0.2.2,80,6,14/11/2023 10:13:20 PM,60,4,3,10,50,2,2,0"
    logs = [
        *test_logs.LOGS.values(),
        *test_log_events.ZEEK.values(),
        test_log_events.EVE,
        *test_log_forms.FORMS.values(),
        cic,
        "192.0.2.0/24 ; a\n0.0.0.0 a.example\nhxxp://b[.]example/c\n[2001:db8::1]:80 # d",
        "#fields\tindicator\tindicator_type\tmeta.source\na.example/b\tIntel::URL\tc",
        '{"timestamp": 1, "cells": [{"cell_metrics": {"a": 1}, "ue_list": [\n{"cqi": "\\""}]}]}',
        zeek,
        test_logs.table(json.loads(zeek), "\t", "#fields\t"),
    ]
    (folder / "tiny.toml").write_text(TINY)
    (folder / "tiny.csv").write_text("x,kind,label\n" + "1,a,normal\n2,b,scan\n3,b,normal\n" * 9)
    run("train", folder / "tiny.csv", "-o", folder / "tiny", "--config", folder / "tiny.toml")
    seeds = {
        "packets": captured(talk),
        "names": said(),
        "logs": [capture.read_bytes(), archive.read_bytes(), *(text.encode() for text in logs)],
        "netflow": [
            b"".join(len(one).to_bytes(2) + b"\0" + one for one in datagrams)
            for datagrams in exported()
        ],
        "model": [(folder / "tiny").read_bytes(), model_of_traffic(folder)],
    }
    for name, inputs in seeds.items():
        (folder / name).mkdir(exist_ok=True)
        for number, data in enumerate(inputs):
            (folder / name / f"seed-{number}").write_bytes(data)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
