"""Names in incidents, from Zeek's logs, in each output."""

import csv
import json
import re

import pytest

from tests.incidents import scenes

HOST, SERVER, PROXY = "10.0.0.9", "203.0.113.99", "10.0.0.16"
HOSTILE = '=1+1,"<img src=x onerror=alert(1)>\x1b[2j\u202e'
ESCAPED = '=1+1,"<img src=x onerror=alert(1)>\\x1b[2j\\xe2\\x80\\xae'


def event(flow, **fields):
    ends = {key: value for key, value in flow.items() if key.startswith("id.")}
    return {"ts": flow["ts"] + 0.01, "uid": "C1"} | ends | fields


def lookup(flow, name, *answers):
    return event(flow, proto="udp", trans_id=1, query=name, qtype=1, rcode=0, answers=answers)


def lease(name):
    return {"ts": scenes.START - 99, "uids": ["C0"], "assigned_addr": HOST, "host_name": name}


def write(folder, **logs):
    folder.mkdir(exist_ok=True)
    for kind, rows in logs.items():
        (folder / f"{kind}.log").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return folder


def named_beacon(folder, name="evil.example", host_name="Laptop-7"):
    calls = scenes.beacon(HOST, SERVER)
    hellos = [event(call, version="TLSv13", cipher="C", server_name=name) for call in calls]
    return write(folder, conn=calls, ssl=hellos, dhcp=[lease(host_name)])


def headline(cli, *arguments):
    (line,) = (x for x in cli("detect", *arguments).stdout.splitlines() if x.startswith("1. "))
    return line.removeprefix("1. ")


def test_an_incident_names_both_hosts(cli, tmp_path):
    assert headline(cli, named_beacon(tmp_path)) == (
        f"c2: laptop-7 ({HOST}) > evil.example ({SERVER})"
    )


def test_a_long_name_does_not_widen_the_table(cli, tmp_path):
    name = "a" * 60 + ".evil.example"
    scan = scenes.write(tmp_path / "scan.json", scenes.scan())
    text = cli("detect", named_beacon(tmp_path / "logs", name), scan).stdout
    assert f" ...{name[-32:]} ({SERVER})" in text
    assert f"> {name} ({SERVER})" in text


def test_an_incident_names_the_server_behind_a_proxy(cli, tmp_path):
    calls = [call | {"id.resp_p": 8081} for call in scenes.beacon(HOST, PROXY)]
    names = (f"n{number % 3}.evil.example:443" for number in range(len(calls)))
    requests = [
        event(call, trans_depth=1, method="CONNECT", host=name, uri=name)
        for call, name in zip(calls, names, strict=True)
    ]
    write(tmp_path, conn=calls, http=requests)
    assert headline(cli, tmp_path) == f"c2: {HOST} > evil.example via {PROXY}:8081"
    metadata = json.loads(cli("detect", tmp_path, "--format", "eve").stdout)["alert"]["metadata"]
    assert (metadata["target_names"], metadata["via"]) == (["evil.example"], [f"{PROXY}:8081"])


def test_a_dns_tunnel_names_its_domain(cli, tmp_path):
    (flow,) = scenes.tunnel()
    lookups = [
        lookup(
            flow | {"ts": flow["ts"] + i / 2},
            "www.bank.example" if i % 9 == 0 else f"{i}.t.evil.co.uk",
        )
        for i in range(1800)
    ]
    assert headline(cli, write(tmp_path, conn=[flow], dns=lookups)) == (
        "tunnel: 192.0.2.32 > evil.co.uk via 203.0.113.53:53"
    )


def test_a_flood_on_a_resolver_is_not_named_for_what_it_asks(cli, tmp_path):
    flood = [flow | {"id.resp_p": 53} for flow in scenes.flood()]
    write(tmp_path, conn=flood, dns=[lookup(flow, "bank.example") for flow in flood])
    assert headline(cli, tmp_path).endswith("> 192.0.2.80")


def test_names_outlast_a_run_with_a_store(cli, tmp_path):
    asking = scenes.flow(-50, HOST, "10.0.0.1", 53, 30, 90, "udp")
    first = write(
        tmp_path / "1",
        conn=[asking],
        dns=[lookup(asking, "evil.example", SERVER)],
        dhcp=[lease("pc")],
    )
    cli("detect", first, "--state", tmp_path / "site")
    second = write(tmp_path / "2", conn=scenes.beacon(HOST, SERVER))
    assert headline(cli, second, "--state", tmp_path / "site") == (
        f"c2: pc ({HOST}) > evil.example ({SERVER})"
    )


def test_an_event_waits_in_the_store_for_its_flow(cli, tmp_path):
    first = named_beacon(tmp_path / "1")
    write(first, conn=scenes.browsing(pages=1))
    cli("detect", first, "--state", tmp_path / "site")
    second = write(tmp_path / "2", conn=scenes.beacon(HOST, SERVER))
    assert "evil.example" in headline(cli, second, "--state", tmp_path / "site")


@pytest.mark.parametrize("options", [(), ("--events",)])
def test_what_flows_prints_reads_back_with_its_names(cli, tmp_path, options):
    cli("flows", named_beacon(tmp_path / "logs"), *options, "-o", tmp_path / "all.json")
    assert headline(cli, tmp_path / "all.json").endswith(f"> evil.example ({SERVER})")


def test_a_hostile_name_stays_text_in_every_output(cli, tmp_path):
    logs = named_beacon(tmp_path, HOSTILE, HOSTILE)
    word = re.sub(r"[ ()>]", lambda mark: f"\\x{ord(mark[0]):x}", ESCAPED)
    assert (
        headline(cli, logs, "--report", tmp_path / "page.html")
        == f"c2: {word} ({HOST}) > {word} ({SERVER})"
    )
    assert json.loads(cli("flows", logs).stdout.splitlines()[0])["server_name"] == ESCAPED
    metadata = json.loads(cli("detect", logs, "--format", "eve").stdout)["alert"]["metadata"]
    assert metadata["suspect_names"] == metadata["target_names"] == [ESCAPED]
    rows = csv.DictReader(cli("detect", logs, "--format", "csv").stdout.splitlines())
    assert {row["server_name"] for row in rows} == {"'" + ESCAPED}
    page = (tmp_path / "page.html").read_text()
    assert "<img" not in page
    assert "=1+1," in page
