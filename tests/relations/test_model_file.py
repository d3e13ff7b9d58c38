import zlib

import pytest

from experiments.program import ROOT

KEY = b'"checksum":"'


def with_checksum(data):
    start = data.index(KEY) + len(KEY)
    before, after = data[:start], data[start + 8 :]
    return before + b"%08x" % zlib.crc32(before + b"0" * 8 + after) + after


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b'"relations.input"', b'"relations.inpux"', "there is no 'input'"),
        (b'"relations.input":"relations"', b'"relations.input":"relationz"', "another kind"),
        (b'"relations.head.bias"', b'"relations.head.biaz"', "head.bias"),
        (b'"relations.names.domains"', b'"relations.names.domainz"', "names.domains"),
        (b"sharing_hosts", b"sharing_ghost", "needs the feature 'sharing_ghost'"),
    ],
)
def test_a_damaged_network_for_relations_is_named(cli, tmp_path, old, new, cause):
    whole = (ROOT / "models" / "traffic.model").read_bytes()
    (tmp_path / "bad").write_bytes(with_checksum(whole.replace(old, new, 1)))
    message = cli("info", "-m", tmp_path / "bad", status=1).stderr
    assert "cannot load the model: in its network for relations" in message
    assert cause in message
