"""The names that we read in public captures, beside those that tshark reads."""

import json
import lzma
import re
import subprocess
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from experiments.program import data_file, run

KINDS = ("dns", "ssl", "http")
FIELDS = ("dns.qry.name", "tls.handshake.extensions_server_name", "http.host")
# ICMP errors quote packets, and SSDP borrows the form of HTTP. Neither names a server.
FILTER = f"({' or '.join(FIELDS)}) and not icmp and not icmpv6 and not ssdp"

Name = tuple[str, str]  # Its kind, and its text.


def captures() -> Iterator[Path]:
    yield from sorted(data_file("handshakes").glob("*.pcap*"))
    yield from sorted(data_file("recordings").glob("*/capture.pcap*"))


def plain(kind: str, name: str) -> str:
    """In lower case, and without a port or a final dot."""
    # tshark garbles bytes that are not ASCII, so such a name counts by its start and its domain.
    if other := re.search(r"[^\0-\x7f]|\\x[89a-f][0-9a-f]", name):
        name = ".".join([name[: other.start()] + "?", *name[other.start() :].split(".")[1:][-2:]])
    if kind == "http" and (name.startswith("[") or name.count(":") == 1):
        name = name[1:].partition("]")[0] if name.startswith("[") else name.partition(":")[0]
    return "." if name in ("<Root>", ".") else name.strip().lower().removesuffix(".")


def tshark_names(capture: Path) -> set[Name]:
    command = ["tshark", "-n", "-r", "-", "-Y", FILTER, "-T", "json"]
    command += ["-o", "tcp.reassemble_out_of_order:TRUE", "-o", "http.desegment_body:FALSE"]
    command += [word for field in FIELDS for word in ("-e", field)]
    packets = capture.read_bytes()
    if capture.suffix == ".xz":
        packets = lzma.decompress(packets)
    output = subprocess.run(command, input=packets, capture_output=True, check=False).stdout
    return {
        (kind, plain(kind, name))
        for packet in json.loads(output.decode(errors="backslashreplace"))
        for kind, field in zip(KINDS, FIELDS, strict=True)
        for name in packet["_source"]["layers"].get(field, [])
        if name
    }


def our_names(capture: Path) -> set[Name]:
    keys = dict(zip(KINDS, ("query", "server_name", "host"), strict=True))
    rows = map(json.loads, run("flows", capture, "--events").splitlines())
    names = ((row.get("_path"), row.get(keys.get(row.get("_path"), ""))) for row in rows)
    return {(kind, plain(kind, name)) for kind, name in names if name}


def main() -> None:
    counts: Counter[tuple[str, str]] = Counter()
    for capture in captures():
        theirs, ours = tshark_names(capture), our_names(capture)
        counts.update((kind, "both") for kind, _ in theirs & ours)
        for side, names in (("tshark", theirs - ours), ("ours", ours - theirs)):
            counts.update((kind, side) for kind, _ in names)
            for kind, name in sorted(names):
                print(f"Only {side}: {capture.parent.name}/{capture.name} {kind} {name!a:.100}")
    print("Kind\tBoth\tOnly tshark\tOnly ours")
    for kind in KINDS:
        print(kind, *(counts[kind, side] for side in ("both", "tshark", "ours")), sep="\t")


if __name__ == "__main__":
    main()
