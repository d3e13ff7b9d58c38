"""The built-in model was trained on these files, so they check the pipeline and not the model."""

import pytest

ATTACKS = {
    "scan-fin": ("scan", "10.129.0.4"),
    "flood-icmp": ("flood", "172.16.1.2"),
    "flood-slowloris": ("flood", "192.168.1.5"),
    "snmp-amplification": ("flood", "10.10.10.10"),
    "ssh-guessing": ("bruteforce", "192.168.56.1"),
    "tunnel-iodine": ("tunnel", "192.168.117.128"),
}


@pytest.mark.parametrize("name", ATTACKS)
@pytest.mark.heavy
def test_a_capture_and_its_log_give_the_one_incident(cli, incidents, public, tmp_path, name):
    capture = public(f"recordings/{name}/capture.pcap.xz")
    cli("flows", capture, "-o", tmp_path / "conn.json")
    assert incidents(capture) == incidents(tmp_path / "conn.json") == [ATTACKS[name]]


def test_a_scan_is_found_in_the_log_of_another_tool(incidents, public):
    log = public("formats/cicflowmeter/dapt2020-v4-header.csv")
    assert incidents(log) == [("scan", "192.168.3.1")]
