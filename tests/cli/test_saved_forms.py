"""A table as users compress or save it gives the clean file's verdicts."""

import bz2
import gzip
import lzma
import subprocess

import pytest


def zstd(data):
    return subprocess.run(["zstd", "-c"], input=data, capture_output=True, check=True).stdout


COMPRESSORS = [gzip.compress, lzma.compress, bz2.compress, zstd]

FORMS = {
    "excel in german": lambda text: text.replace(",", ";").replace(".", ",").encode("utf-8-sig"),
    "unicode text": lambda text: text.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "capitals and spaces": lambda text: text.upper().replace(",", " , ").encode(),
    "title and gaps": lambda text: ("Cell report\n\n" + text.replace("\n", "\n\n")).encode(),
}


@pytest.fixture(scope="module")
def detect(cli, model):
    return lambda data, status=0: cli(
        "detect", "-", "-m", model, "--format", "csv", stdin=data, status=status
    )


@pytest.mark.parametrize("form", FORMS)
def test_saved_form_gives_the_same_verdicts(detect, table, form):
    assert detect(FORMS[form](table.read_text())).stdout == detect(table.read_bytes()).stdout


@pytest.mark.parametrize("compress", COMPRESSORS)
def test_compressed_file_in_two_members_gives_the_same_verdicts(detect, table, compress):
    data = table.read_bytes()
    assert detect(compress(data[:5000]) + compress(data[5000:])).stdout == detect(data).stdout


@pytest.mark.parametrize("compress", COMPRESSORS)
def test_cut_or_damaged_archive_is_an_error(detect, table, compress):
    packed = compress(table.read_bytes()[:20000].rsplit(b"\n", 1)[0])
    damaged = [packed[:size] for size in (11, len(packed) // 2, len(packed) - 8, len(packed) - 1)]
    damaged += [packed[:at] + bytes([packed[at] ^ 4]) + packed[at + 1 :] for at in (100, -6)]
    for data in damaged:
        assert "damaged or cut short" in detect(data, status=1).stderr
