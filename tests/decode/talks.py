"""Packets with payloads between the two hosts of `frames`."""

import hmac
import struct

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from experiments.payloads import sized
from tests.decode import frames

QUIC = {  # The version's number, its salt, its type of an Initial packet and its labels.
    1: (1, "38762cf7f55934b34d179ae6a4c80cadccbb7f0a", 0, b"quic "),
    2: (0x6B3343CF, "0dede3def700a6db819381be6e269dcbf9bd2ed9", 1, b"quicv2 "),
}


def datagram(payload, port=53, back=False, ends=(frames.CLIENT, frames.SERVER), own_port=40000):
    order = -1 if back else 1
    return frames.ip(17, frames.udp(*(own_port, port)[::order], payload), *ends[::order])


def connection(*turns, port=443, ends=(frames.CLIENT, frames.SERVER), own_port=40000):
    """A handshake, and then a segment for each turn, which is > or < with its data."""
    following = {">": 2**32 - 20, "<": 5000}
    packets = []
    for way, flags, data in [(">", "S", b""), ("<", "SA", b""), *((w, "PA", d) for w, d in turns)]:
        order, back = (1, "<") if way == ">" else (-1, ">")
        header = frames.tcp(*(own_port, port)[::order], flags, following[way], following[back])
        packets.append(frames.ip(6, header + data, *ends[::order]))
        following[way] += len(data) + ("S" in flags)
    return packets


def pieces(data, size):
    return [(">", data[start : start + size]) for start in range(0, len(data), size)]


def crypto_frame(offset, data):
    return struct.pack(">BHH", 6, 0x4000 | offset, 0x4000 | len(data)) + data


def initial(payload, version=1, number=0, first_id=b"12345678", destination_id=None):
    """A client's Initial packet, sealed as in RFC 9001."""
    code, salt, kind, prefix = QUIC[version]

    def expand(secret, label, length):
        info = length.to_bytes(2) + sized(1, b"tls13 " + label) + b"\0\1"
        return hmac.digest(secret, info, "sha256")[:length]

    secret = expand(hmac.digest(bytes.fromhex(salt), first_id, "sha256"), b"client in", 32)
    payload = payload.ljust(1100, b"\0")
    header = bytes([0xC1 | kind << 4]) + code.to_bytes(4) + sized(1, destination_id or first_id)
    header += b"\0\0" + struct.pack(">HH", 0x4000 | len(payload) + 18, number)
    nonce = (int.from_bytes(expand(secret, prefix + b"iv", 12)) ^ number).to_bytes(12)
    sealed = AESGCM(expand(secret, prefix + b"key", 16)).encrypt(nonce, payload, header)
    protection = Cipher(algorithms.AES(expand(secret, prefix + b"hp", 16)), modes.ECB())
    mask = protection.encryptor().update(sealed[2:18])
    hidden = (number ^ int.from_bytes(mask[1:3])).to_bytes(2)
    return bytes([header[0] ^ mask[0] & 15]) + header[1:-2] + hidden + sealed
