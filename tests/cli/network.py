"""A made-up network whose kinds of traffic are easy to tell apart."""

import csv
import random

HEADER = "proto,bytes,packets,errors,seconds,retries"
# The label, the protocol, and the median of each number.
KINDS = {
    "web": ("normal", "tcp", 900, 10, 0, 5, 0),
    "dns": ("normal", "udp", 80, 2, 0, 0.1, 0),
    "scan": ("scan", "tcp", 40, 1, 30, 0.01, 0),
    "flood": ("flood", "udp", 60, 5000, 0, 5, 0),
    # The first model never sees these.
    "backup": ("normal", "sctp", 9e7, 10, 0, 5, 0),
    "tunnel": ("tunnel", "gre", 900, 10, 0, 5, 0),
    "stall": ("flood", "tcp", 900, 10, 0, 5, 7),
    "beacon": ("beacon", "tcp", 900, 10, 0, 90000, 0),
}


def write(path, labelled=True, label=None, **counts):
    """Rows of each kind, which the file's name seeds."""
    generator = random.Random(path.name)
    lines = []
    for kind, count in counts.items():
        own, protocol, *medians = KINDS[kind]
        for _ in range(count):
            numbers = [f"{median * generator.lognormvariate(0, 0.3):.4g}" for median in medians]
            lines.append(",".join([protocol, *numbers, *[label or own] * labelled]))
    generator.shuffle(lines)
    path.write_text("\n".join([HEADER + ",label" * labelled, *lines]) + "\n")
    return path


def verdicts(cli, path, model, *options):
    output = cli("detect", path, "-m", model, "--format", "csv", *options).stdout
    return list(csv.DictReader(output.splitlines()))


def share(cli, model, folder, kind, column, value):
    """Of 500 fresh rows of a kind, the share whose verdict has that value."""
    rows = verdicts(cli, write(folder / "fresh.csv", **{kind: 500}), model)
    return sum(row[column] == value for row in rows) / 500
