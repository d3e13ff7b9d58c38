"""Folders and zip archives."""

import gzip
import json
import resource
import struct
import subprocess
import zipfile

import pytest

from experiments.program import command
from tests.decode.frames import CLIENT, SERVER, conversation, pcap

START = 1_700_000_000
TIMED = list(enumerate(conversation(">S <SA >A >PA:10 <PA:20 >FA <FA")))
ENDS = {"id.orig_h": CLIENT, "id.orig_p": 40000, "id.resp_h": SERVER, "id.resp_p": 443}


def conn(time):
    counts = {"orig_pkts": 5, "orig_ip_bytes": 900, "resp_pkts": 5, "resp_ip_bytes": 900}
    sizes = {"duration": 1, "orig_bytes": 600, "resp_bytes": 600, "history": "ShADadFf"}
    row = {"ts": START + time, **ENDS, "proto": "tcp", "conn_state": "SF", **counts, **sizes}
    return (json.dumps(row) + "\n").encode()


def ssl(time, name="a.example"):
    row = {"ts": START + time + 0.1, **ENDS, "version": "TLSv13", "server_name": name}
    return (json.dumps(row | {"resumed": False, "established": True}) + "\n").encode()


def zipped(path, files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return path


def written(path, files):
    for name, data in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_bytes(data)
    return path


@pytest.fixture(params=[written, zipped])
def holder(request, tmp_path):
    return lambda files: request.param(tmp_path / "held", files)


def test_captures_are_read_side_by_side(flows, holder):
    files = {"b/odd.pcap.gz": gzip.compress(pcap(TIMED[1::2])), "even": pcap(TIMED[::2])}
    assert flows(holder(files | {".DS_Store": b"\0"})) == flows(pcap(TIMED))


def test_logs_are_known_by_content_and_the_rest_is_named(flows, holder):
    found = flows(holder({"a.json": conn(1), "b.json": conn(0), "README": b"hi"}), "held/README")
    assert [flow["ts"] - START for flow in found] == [0, 1]


@pytest.mark.parametrize(("log", "port"), [("conn.log", 443), ("eve.json", 80)])
def test_a_capture_and_its_log_do_not_both_count(flows, holder, log, port):
    found = flows(holder({log: conn(0), "all.pcap": pcap(TIMED)}), "are left out: 1")
    assert [flow["id.resp_p"] for flow in found] == [port]


def test_zeeks_other_logs_name_the_flows_and_cannot_spoil_them(flows, holder):
    files = {"conn_20260105_09:00:00-10:00:00+0000.log": conn(0), "ssl.log": ssl(0)}
    (flow,) = flows(holder(files | {"dns.log": b"junk", "weird.log": b"junk"}), "dns.log")
    assert flow["server_name"] == "a.example"


def test_events_alone_are_an_error(cli, holder, tmp_path):
    for path in (holder({"ssl.log": ssl(0)}), written(tmp_path, {"one": ssl(0)}) / "one"):
        assert "names but no flows" in cli("detect", path, status=1).stderr


def test_events_are_not_counted_as_flows(cli, holder, tmp_path):
    files = {"conn.log": conn(0) + conn(50), "ssl.log": ssl(0) + ssl(50), "ssl.log.1": ssl(0)}
    arguments = ("detect", holder(files), "--state", tmp_path / "state")
    first = cli(*arguments)
    assert (first.stdout[:9], first.stderr) == ("Flows: 2,", "")
    assert "were skipped: 2." in cli(*arguments).stdout


def test_a_long_archive_is_read_with_few_open_files(tmp_path):
    hours = range(200)
    for hour in hours:
        logs = {"conn": conn(3600 * hour), "ssl": ssl(3600 * hour, f"h{hour}.example")}
        written(tmp_path, {f"{hour // 24}/{kind}.{hour}.log": row for kind, row in logs.items()})
    output = subprocess.check_output(
        command("flows", tmp_path),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32)),
    )
    names = [json.loads(line)["server_name"] for line in output.splitlines()]
    assert names == [f"h{hour}.example" for hour in hours]


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2])
def test_a_zip_of_one_file_is_that_file(flows, tmp_path, method):
    files = {"day/": b"", "day/x": pcap(TIMED), "__MACOSX/day/._x": b"\0\5"}
    assert flows(zipped(tmp_path / "a.zip", files, method)) == flows(pcap(TIMED))


def patched(data, at, value):
    """Changes a field of the first entry in the archive's directory."""
    at += data.index(b"PK\1\2")
    return data[:at] + value + data[at + len(value) :]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda data: patched(data, 8, b"\1"), "encrypted; unzip it with its password"),
        (lambda data: patched(data, 10, b"\x09"), "a.zip/x: cannot open: Compression method"),
        (lambda data: patched(data, 16, bytes(4)), "a.zip/x: the file is damaged: CRC"),
        (lambda data: patched(data, 24, struct.pack("<I", 2**31)), "as a zip bomb does"),
        (lambda data: patched(data, 24, struct.pack("<I", 30)), "a.zip/x: the file is"),
        (lambda data: data[:-30], "damaged or cut short"),
    ],
    ids=["encrypted", "deflate64", "crc", "bomb", "understated", "cut"],
)
def test_a_bad_zip_is_refused_with_the_cause(cli, tmp_path, change, cause):
    path = zipped(tmp_path / "a.zip", {"x": pcap(TIMED)})
    path.write_bytes(change(path.read_bytes()))
    assert cause in cli("flows", path, status=1).stderr


def test_compression_within_a_zip_is_limited_too(cli, tmp_path):
    record = struct.pack("<IIII", 0, 0, 2**18, 2**18) + bytes(2**18)
    bomb = gzip.compress(pcap([], 1)) + gzip.compress(record * 4) * 400
    path = zipped(tmp_path / "a.zip", {"x.gz": bomb})
    assert "as a zip bomb does" in cli("flows", path, status=1).stderr


def test_a_zip_needs_a_file_with_traffic(cli, tmp_path):
    path = zipped(tmp_path / "a.xlsx", {"a.xml": b"<a/>", "b.xml": b"<b/>"})
    assert "no capture or other log of flows" in cli("flows", path, status=1).stderr
    assert "from a pipe" in cli("flows", "-", stdin=path.read_bytes(), status=1).stderr
