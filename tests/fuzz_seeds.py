"""Writes the first inputs of each fuzzer under the given folder."""

import json
import sys
from pathlib import Path

from experiments import exports
from experiments.program import run
from tests.decode import frames, test_meter
from tests.sources import test_logs

TINY = """
spiking.layers = [4]
attention = {population = 2, width = 2, heads = 1, feed_forward = 2}
encoder = {neurons = 2, steps = 2}
training.rounds = 1
learning.memory_bytes = 0
alerts.prototypes = 2
"""
ETHERNET, RAW_IP = 0, 10  # As enum Layer numbers them.


def framed(layer, packets):
    return bytes([layer]) + b"".join(bytes([len(packet), 0, 0]) + packet for packet in packets)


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


def main(folder):
    talk = list(frames.conversation(">S <SA >A >PA:10 <PA:20 >FA <FA"))
    wrapped = test_meter.WRAPPED.values()
    capture = folder / "talk.pcap"
    folder.mkdir(parents=True, exist_ok=True)
    capture.write_bytes(frames.pcap(talk))
    zeek = run("flows", capture)
    cic = test_logs.CIC + "192.0.2.1,1,192.0.2.2,80,6,14/11/2023 10:13:20 PM,60,4,3,10,50,2,2,0"
    logs = [
        *test_logs.LOGS.values(),
        cic,
        '{"timestamp": 1, "cells": [{"cell_metrics": {"a": 1}, "ue_list": [\n{"cqi": "\\""}]}]}',
        zeek,
        test_logs.table(json.loads(zeek), "\t", "#fields\t"),
    ]
    (folder / "tiny.toml").write_text(TINY)
    (folder / "tiny.csv").write_text("x,kind,label\n" + "1,a,normal\n2,b,scan\n3,b,normal\n" * 9)
    run("train", folder / "tiny.csv", "-o", folder / "tiny", "--config", folder / "tiny.toml")
    seeds = {
        "packets": [framed(RAW_IP, talk)]
        + [framed(ETHERNET if link == 1 else RAW_IP, [frame]) for link, frame in wrapped],
        "logs": [capture.read_bytes(), *(text.encode() for text in logs)],
        "netflow": [
            b"".join(len(one).to_bytes(2) + b"\0" + one for one in datagrams)
            for datagrams in exported()
        ],
        "model": [(folder / "tiny").read_bytes()],
    }
    for name, inputs in seeds.items():
        (folder / name).mkdir(exist_ok=True)
        for number, data in enumerate(inputs):
            (folder / name / f"seed-{number}").write_bytes(data)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
