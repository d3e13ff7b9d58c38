import json
from collections import Counter

import pytest

from tests.relations.sites import HOST


def rows(cli, path, *options):
    cli("simulate", "hosts", "-o", path, *options)
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_a_seed_gives_the_same_hosts(cli, tmp_path):
    first = rows(cli, tmp_path / "a.json", "--seed", 5)
    assert first == rows(cli, tmp_path / "b.json", "--seed", 5)
    assert first != rows(cli, tmp_path / "c.json", "--seed", 6)


def test_without_attacks_all_is_harmless(cli, tmp_path):
    flows = rows(cli, tmp_path / "a.json", "--sites", 5, "--no-attacks")
    assert {row["label"] for row in flows if "_path" not in row} == {"benign"}


@pytest.mark.heavy
def test_sites_have_every_kind_of_row_and_hidden_names_are_reserved(cli, tmp_path):
    every = rows(cli, tmp_path / "a.json", "--sites", 40)
    assert {row.get("_path") for row in every} == {None, "dns", "ssl", "http"}
    assert {row.get("label") for row in every} == {None, "benign", "c2", "tunnel"}
    assert any(":" in row["id.orig_h"] for row in every)
    assert any("message_times" in row for row in every)
    tunnels = {(row["ts"], row["id.orig_p"]) for row in every if row.get("label") == "tunnel"}
    asked = [row for row in every if "query" in row and (row["ts"], row["id.orig_p"]) in tunnels]
    endings = Counter(row["query"].rpartition(".")[2] for row in asked)
    assert endings
    assert set(endings) <= {"example", "test"}


def test_a_hello_without_a_name_is_still_one_after_it_is_printed(cli, tmp_path):
    ends = {"ts": 1700000000, "id.orig_h": HOST, "id.orig_p": 50000}
    ends |= {"id.resp_h": "203.0.113.9", "id.resp_p": 443}
    hello = ends | {"_path": "ssl", "established": True, "version": "TLSv13"}
    flow = ends | {"proto": "tcp", "conn_state": "SF", "duration": 4000, "orig_pkts": 9}
    (tmp_path / "a.json").write_text(f"{json.dumps(hello)}\n{json.dumps(flow)}\n")
    cli("flows", tmp_path / "a.json", "--events", "-o", tmp_path / "b.json")
    header, record, *_ = cli("flows", tmp_path / "b.json", "--relations").stdout.splitlines()
    assert dict(zip(header.split(","), record.split(","), strict=True))["given_name"] == "none"
