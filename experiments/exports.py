"""Builds datagrams of NetFlow and IPFIX."""

import ipaddress
import struct
from collections.abc import Sequence

Field = tuple[int, int] | tuple[int, int, int]  # The element, its length, and its enterprise.


def address(text: str) -> bytes:
    return ipaddress.ip_address(text).packed


def v5_record(
    ends: tuple[str, int, str, int],
    protocol: int = 6,
    counts: tuple[int, int] = (1, 44),
    flags: int = 2,
    uptimes: tuple[int, int] = (0, 0),
) -> bytes:
    """`ends` are the source and the target, each with its port. `counts` are packets and bytes."""
    source, source_port, target, port = ends
    rest = struct.pack(">8x4I2HxBB9x", *counts, *uptimes, source_port, port, flags, protocol)
    return address(source) + address(target) + rest


def v5(
    records: bytes, seconds: int, uptime: int = 0, sampling: int = 0, sequence: int = 0
) -> bytes:
    header = struct.pack(">HHII4xI2xH", 5, len(records) // 48, uptime, seconds, sequence, sampling)
    return header + records


def a_set(number: int, body: bytes) -> bytes:
    return struct.pack(">HH", number, 4 + len(body)) + body


def specifiers(fields: Sequence[Field]) -> bytes:
    return b"".join(
        struct.pack(">HH", *field)
        if len(field) == 2
        else struct.pack(">HHI", field[0] | 0x8000, *field[1:])
        for field in fields
    )


def template(version: int, number: int, fields: Sequence[Field]) -> bytes:
    body = struct.pack(">HH", number, len(fields)) + specifiers(fields)
    return a_set(0 if version == 9 else 2, body)


def options_template(version: int, number: int, fields: Sequence[Field]) -> bytes:
    """The first field is the scope."""
    counts = (4, 4 * len(fields) - 4) if version == 9 else (len(fields), 1)
    return a_set(1 if version == 9 else 3, struct.pack(">3H", number, *counts) + specifiers(fields))


def message(
    version: int, sets: bytes, seconds: int, uptime: int = 0, domain: int = 0, *, sequence: int = 0
) -> bytes:
    if version == 9:
        return struct.pack(">HHIIII", 9, 1, uptime, seconds, sequence, domain) + sets
    return struct.pack(">HHIII", 10, 16 + len(sets), seconds, sequence, domain) + sets
