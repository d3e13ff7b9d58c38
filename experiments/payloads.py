"""Builds the messages that carry names, for tests and benchmarks. Nothing here is ever sent."""

import ipaddress
import struct
from collections.abc import Iterable, Sequence

# Those of the example in JA4's specification.
CIPHERS = "1301 1302 1303 c02b c02f c02c c030 cca9 cca8 c013 c014 009c 009d 002f 0035"
PLAIN_EXTENSIONS = "001b 0033 4469 0017 002d 0005 0023 0012 ff01 000b 000a 0015"
SIGNATURES = "0403 0804 0401 0503 0805 0501 0806 0601"
JA4 = "t13d1516h2_8daaf6152771_e5627efa2ab1"
GREASE = b"\x2a\x2a"


def sized(width: int, data: bytes) -> bytes:
    return len(data).to_bytes(width) + data


def dns_name(name: str) -> bytes:
    return b"".join(sized(1, label.encode("latin-1")) for label in name.split(".")) + b"\0"


def dns(name: str, answers: Sequence[tuple[str, str]] | None = None, code: int = 0) -> bytes:
    """A query, or a response. An answer has its owner, and an address or an alias."""
    flags = 0x0100 if answers is None else 0x8180 | code
    message = (
        struct.pack(">6H", 7, flags, 1, len(answers or ()), 0, 0) + dns_name(name) + b"\0\1\0\1"
    )
    for owner, value in answers or ():
        try:
            data = ipaddress.ip_address(value).packed
            kind = 1 if len(data) == 4 else 28
        except ValueError:
            data, kind = dns_name(value), 5
        message += b"\xc0\x0c" if owner == name else dns_name(owner)
        message += struct.pack(">HHI", kind, 1, 60) + sized(2, data)
    return message


def hello(kind: int, offer: bytes, extensions: Iterable[tuple[bytes, bytes]]) -> bytes:
    listed = b"".join(number + sized(2, data) for number, data in extensions)
    return bytes([kind]) + sized(3, b"\3\3" + bytes(32) + b"\0" + offer + sized(2, listed))


def client_hello(name: bytes | None, padding: int = 0) -> bytes:
    """The name comes last, after the padding."""
    extensions = [(GREASE, b"")]
    extensions += [(bytes.fromhex(number), b"") for number in PLAIN_EXTENSIONS.split()]
    extensions[-1] = (extensions[-1][0], bytes(padding))
    extensions += [
        (b"\0\x10", sized(2, sized(1, b"h2") + sized(1, b"http/1.1"))),
        (b"\0\x0d", sized(2, bytes.fromhex(SIGNATURES))),
        (b"\0\x2b", sized(1, GREASE + b"\3\4\3\3")),
    ]
    if name is not None:
        extensions.append((b"\0\0", sized(2, b"\0" + sized(2, name))))
    return hello(1, sized(2, GREASE + bytes.fromhex(CIPHERS)) + b"\1\0", extensions)


def server_hello() -> bytes:
    return hello(2, b"\x13\1\0", [(b"\0\x2b", b"\3\4")])


def records(handshake: bytes, size: int = 16_384) -> bytes:
    pieces = (handshake[start : start + size] for start in range(0, len(handshake), size))
    return b"".join(b"\x16\3\1" + sized(2, piece) for piece in pieces)


def dhcp(kind: int, client: int, options: dict[int, bytes], given: str = "0.0.0.0") -> bytes:
    """`kind` is 3 for a request, 5 for its acknowledgement and 6 for its refusal."""
    header = bytes([1 if kind == 3 else 2, 1, 6]).ljust(16, b"\0")
    header += ipaddress.ip_address(given).packed + bytes(8) + client.to_bytes(6)
    listed = b"".join(bytes([code]) + sized(1, data) for code, data in options.items())
    return header.ljust(236, b"\0") + b"\x63\x82\x53\x63\x35\1" + bytes([kind]) + listed + b"\xff"
