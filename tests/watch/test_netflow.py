import collections
import json
import re
import signal
import socket
import struct
import subprocess

import pytest

from experiments import exports
from experiments.exports import a_set, address, message, options_template, template
from experiments.service import named, note
from tests.watch.logs import append, ids, lines, short_scan

NOW = 1_700_000_000
FIELDS = [(8, 4), (12, 4), (7, 2), (11, 2), (4, 1), (2, 4), (1, 4)]
ENDS = address("192.0.2.1") + address("192.0.2.2")


def record(port, packets=2):
    return ENDS + struct.pack(">HHBII", 40000, port, 17, packets, 100 * packets)


def send(running, datagrams, source="127.0.0.1"):
    before = running.metric("inputs_total")
    with socket.socket(type=socket.SOCK_DGRAM) as exporter:
        exporter.bind((source, 0))
        for number, datagram in enumerate(datagrams, 1):
            exporter.sendto(datagram, ("127.0.0.1", running.netflow_port))
            if number % 50 == 0:
                running.wait_for_inputs(before + number)


@pytest.fixture
def collect(watch, tmp_path):
    """Returns the flows of some datagrams, and the messages."""

    def run(datagrams, *options):
        (tmp_path / "flows").unlink(missing_ok=True)
        running = watch("--netflow", 0, "--flows", tmp_path / "flows", *options)
        send(running, datagrams)
        running.stop()
        lines = (tmp_path / "flows").read_text().splitlines()
        return [json.loads(line) for line in lines], running.messages

    return run


def test_version_5_is_paired_timed_and_scaled(collect):
    ask = exports.v5_record(
        ("192.0.2.1", 999, "192.0.2.2", 80), 6, (5, 900), 27, (2**32 - 500, 1500)
    )
    reply = exports.v5_record(("192.0.2.2", 80, "192.0.2.1", 999), 6, (4, 3000), 27, (0, 1400))
    (flow,), _ = collect([exports.v5(ask + reply, NOW, uptime=2000, sampling=0x4000 | 10)])
    expected = {"ts": NOW - 2.5, "duration": 2, "id.resp_p": 80, "conn_state": "SF"}
    assert flow == flow | expected | {"orig_pkts": 50, "resp_ip_bytes": 30000}


@pytest.mark.parametrize("version", [9, 10])
def test_each_way_to_announce_a_sampling_rate_is_applied(collect, version):
    sets = [
        template(version, 256, FIELDS) + a_set(256, record(1)),
        template(version, 257, [*FIELDS, (34, 4)]) + a_set(257, record(2) + struct.pack(">I", 50)),
        options_template(version, 300, [(1, 4), (48, 2), (50, 4)])
        + a_set(300, struct.pack(">IHIIHI", 0, 257, 100, 0, 1, 200)),
        template(version, 258, [*FIELDS, (48, 2)]) + a_set(258, record(3) + struct.pack(">H", 257)),
        options_template(version, 301, [(1, 4), (305, 4), (306, 4)])
        + a_set(301, struct.pack(">III", 0, 1, 999)),
        a_set(256, record(4)),
    ]
    days_later = message(version, a_set(256, record(5)), NOW + 200_000)
    flows, _ = collect([*(message(version, one, NOW) for one in sets), days_later], "--sampling", 7)
    assert {flow["id.resp_p"]: flow["orig_pkts"] for flow in flows} == {
        1: 14,
        2: 100,
        3: 200,
        4: 2000,
        5: 14,
    }


def test_ipfix_with_both_directions_and_fields_of_any_length(collect):
    fields = [
        (27, 16),
        (28, 16),
        (82, 65535),
        (7, 2),
        (11, 2),
        (4, 1),
        (9, 3, 4242),
        (2, 1),
        (1, 2),
    ]
    fields += [(6, 2), (2, 3, 29305), (1, 8, 29305), (6, 1, 29305), (154, 8), (155, 8)]
    ntp = (NOW + 2_208_988_800) << 32
    body = address("2001:db8::1") + address("2001:db8::2") + b"\xff\x01\x00" + bytes(256)
    body += struct.pack(">HHB3xBHH2xBQBQQ", 999, 23, 6, 1, 60, 2, 1, 60, 20, ntp, ntp + 2**31)
    (flow,), _ = collect([message(10, template(10, 256, fields) + a_set(256, body), NOW + 9)])
    assert flow == flow | {
        "ts": NOW,
        "duration": 0.5,
        "id.resp_h": "2001:db8::2",
        "conn_state": "REJ",
    }


def tcp_or_udp(port, protocol):
    return ENDS + struct.pack(">HHB", 40000, port, protocol)


def test_a_firewall_counts_payload_and_knows_who_began(collect):
    fields = [*FIELDS[:5], (233, 1), (231, 4), (232, 4), (298, 8), (299, 8)]
    rows = [(53, 17, 30, 46, 1, 1), (22, 6, 400, 500, 12, 10), (23, 6, 0, 0, 1, 0)]
    body = b"".join(tcp_or_udp(*row[:2]) + struct.pack(">BIIQQ", 2, *row[2:]) for row in rows)
    flows, _ = collect([message(9, template(9, 256, fields) + a_set(256, body), NOW)])
    assert [(flow["orig_bytes"], flow["resp_bytes"], flow["conn_state"]) for flow in flows] == [
        (30, 46, "SF"),
        (400, 500, "unknown"),
        (0, 0, "unknown"),
    ]


def test_yaf_has_its_flags_in_its_own_elements(collect):
    fields = [*FIELDS, (2, 4, 29305), (1, 4, 29305)]
    fields += [(element, 1, 6871) for element in (14, 15, 16398, 16399)]
    body = tcp_or_udp(23, 6) + struct.pack(">4I4B", 1, 44, 1, 40, 0x02, 0, 0x14, 0)
    body += tcp_or_udp(80, 6) + struct.pack(">4I4B", 5, 500, 5, 900, 0x02, 0x19, 0x12, 0x19)
    flows, _ = collect([message(10, template(10, 256, fields) + a_set(256, body), NOW)])
    assert [flow["conn_state"] for flow in flows] == ["REJ", "SF"]


@pytest.mark.parametrize(("version", "replies"), [(9, [0, 0, 9]), (10, [0, 0, 0])])
def test_packets_that_leave_a_middlebox_are_no_reply(collect, version, replies):
    leaving = [(10, 1000), (9, 900), (9, 5000)]
    body = b"".join(record(n, 10) + struct.pack(">II", *one) for n, one in enumerate(leaving))
    fields = template(version, 256, [*FIELDS, (24, 4), (23, 4)])
    flows, _ = collect([message(version, fields + a_set(256, body), NOW)])
    assert [flow["resp_pkts"] for flow in flows] == replies


def test_a_flow_is_scored_before_it_ends_and_logged_once(watch, tmp_path):
    def minute(number, flags):
        ask, reply = ("192.0.2.1", 40000, "192.0.2.2", 80), ("192.0.2.2", 80, "192.0.2.1", 40000)
        rows = [exports.v5_record(ends, 6, (20, 9000), flags, (0, 59_000)) for ends in (ask, reply)]
        return exports.v5(b"".join(rows), NOW + 60 * number, 59_000, sequence=2 * number)

    running = watch("--netflow", 0, "--flows", tmp_path / "flows")
    send(running, [minute(0, 0x1A)])
    running.wait_for(lambda: running.metric("records_total") == 1)
    send(running, [minute(1, 0x18), minute(2, 0x19)])
    running.stop()
    (flow,) = map(json.loads, (tmp_path / "flows").read_text().splitlines())
    assert flow == flow | {"duration": 179, "orig_pkts": 60, "resp_pkts": 60, "conn_state": "SF"}


# Each stream lists its messages by their places, and says how many of them never come.
STREAMS = {
    "steady": ([0, 1, 2], 0),
    "a gap": ([0, 1, 2502, 2503], 2500),
    "reordered": ([0, 3, 1, 2, 4, 6, 5, 7], 0),
    "repeated": ([0, 1, 1, 2, 0, 3], 0),
    "restarted, and then a gap": ([900, 901, 0, 1, 2, 10], 7),
    "restarted from a high number": ([-100_000_000, 0, 1], 0),
    "wrapped in a gap": ([-4, -3, 2, 3], 4),
}


@pytest.mark.parametrize("version", [5, 9, 10])
def test_sequence_numbers_show_the_records_that_were_lost(watch, version):
    def datagram(place):
        sequence = (place if version == 9 else 2 * place) % 2**32
        if version == 5:
            row = exports.v5_record(("192.0.2.1", 999, "192.0.2.2", 80))
            return exports.v5(2 * row, NOW, sequence=sequence)
        sets = template(version, 256, FIELDS) + a_set(256, 2 * record(1))
        return message(version, sets, NOW, sequence=sequence)

    running = watch("--netflow", 0)
    for number, (places, _) in enumerate(STREAMS.values(), 1):
        send(running, map(datagram, places), f"127.0.0.{number}")
    running.wait_for_inputs(sum(len(places) for places, _ in STREAMS.values()))
    running.wait_for(lambda: running.metric("dropped_total"))
    lost = 2 * sum(count for _, count in STREAMS.values())
    running.wait_for(lambda: running.metric("dropped_total", "sequence_gap") >= lost, 10)
    assert running.metric("dropped_total") == lost


@pytest.mark.parametrize(
    ("datagram", "cause"),
    [
        (b"\0\7rest", "its version is 7"),
        (b"\0\0\0\5rest", "sFlow"),
        (message(9, a_set(256, record(1)), NOW), "has not yet sent template 256"),
        (message(9, a_set(256, record(1))[:-1], NOW), "a set is cut short"),
        (message(9, template(9, 256, [(8, 0)]), NOW), "records would have 0 bytes"),
        (message(10, template(10, 256, [(8, 4)] * 300), NOW), "limited to 256 fields"),
        (message(10, template(10, 256, [(82, 65535)]) + a_set(256, b"\7ab"), NOW), "runs past"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_datagram_is_named_and_the_next_is_read(collect, datagram, cause):
    good = message(9, template(9, 256, FIELDS) + a_set(256, record(1)), NOW)
    flows, messages = collect([datagram, good])
    assert len(flows) == 1
    assert cause in messages


@pytest.mark.threads
@pytest.mark.parametrize("end", ["stop", "kill"])
def test_a_scan_goes_on_over_a_restart_and_a_log_is_read_beside_it(watch, log, end):
    def probes(ports, time):
        fields = template(9, 256, FIELDS)
        return [message(9, fields + a_set(256, record(port, 1)), time) for port in ports]

    append(log, lines(short_scan(0)))
    running = watch("--netflow", 0, "--follow", log)
    send(running, probes(range(200, 500), NOW))
    # A kill in the middle of a delivery may repeat it, and the metric counts only a finished one.
    running.wait_for(lambda: running.metric("delivered_reports_total") == 2)
    getattr(running, end)()
    before = running.events
    running = watch("--netflow", 0, "--follow", log)
    send(running, probes(range(500, 900), NOW + 7200))
    (news,) = running.stop()[len(before) :]
    assert ids([news]) < ids(before)
    assert note(news, "status") == "updated"
    assert note(news, "ports") == "700" or end == "kill"


def test_one_exporter_cannot_push_out_the_templates_of_another(watch):
    running = watch("--netflow", 0, "--exporter", "127.0.0.2/31")
    send(running, [message(10, template(10, 256, FIELDS), NOW)], "127.0.0.2")
    many = b"".join(template(10, 256 + n, FIELDS) for n in range(100))
    send(running, [message(10, many, NOW, domain=n) for n in range(50)], "127.0.0.3")
    for source in ("127.0.0.2", "127.0.0.4"):
        send(running, [message(10, a_set(256, record(1)), NOW)], source)
    running.wait_for(lambda: running.metric("dropped_total", "unknown_exporter") == 1)
    running.wait_for_inputs(52)
    assert running.metric("dropped_total", "templates_full") == 5000 - 1024
    assert running.metric("table_fill_ratio", "templates") == 1025 / 4096
    running.stop()
    assert "Records: 1." in running.messages


@pytest.mark.threads
def test_datagrams_that_find_no_room_are_counted(watch):
    running = watch("--netflow", 0)
    running.process.send_signal(signal.SIGSTOP)
    with socket.socket(type=socket.SOCK_DGRAM) as exporter:
        for _ in range(1000):
            exporter.sendto(message(9, bytes(60_000), NOW), ("127.0.0.1", running.netflow_port))
    running.process.send_signal(signal.SIGCONT)
    running.wait_for(
        lambda: running.metric("inputs_total") + running.metric("dropped_total") == 1000
    )
    assert running.metric("dropped_total") > 500


@pytest.mark.parametrize("version", ["5", "9", "10", "10 -b -A milli"])
def test_softflowd_gives_the_scan_and_the_flood_of_a_capture(watch, cli, events, tmp_path, version):
    capture = tmp_path / "office.pcap"
    cli("simulate", "traffic", "-o", capture, "--seed", 2)
    running = watch("--netflow", 0)
    running.export(capture, "-v", *version.split())
    found = {one for one in named(running.stop()) if one[0] in ("scan", "flood")}
    assert found == {one for one in named(events(capture)) if one[0] in ("scan", "flood")}
    assert len(found) == 2
    assert "sequence numbers" not in running.messages


def test_sampled_harmless_traffic_is_no_flood(watch, cli, tmp_path):
    cli("simulate", "traffic", "-o", tmp_path / "calm.pcap", "--seed", 3, "--no-attacks")
    running = watch("--netflow", 0)
    running.export(tmp_path / "calm.pcap", "-v", "9", "-s", "1000")
    running.wait_for(lambda: running.metric("inputs_total"))
    assert running.stop() == []


@pytest.mark.heavy
def test_a_large_flood_shows_through_sampling(watch, cli, tmp_path):
    cli("simulate", "traffic", "-o", tmp_path / "flood.pcap", "--spoofed", 500_000)
    running = watch("--netflow", 0)
    running.export(tmp_path / "flood.pcap", "-v", "10", "-s", "1000")
    (flood,) = [event for event in running.stop() if note(event, "class") == "flood"]
    assert flood["flow"]["pkts_toserver"] > 300_000


def payloads(path):
    if path.suffix == ".dat":
        return [path.read_bytes()]
    dump = subprocess.run(["tcpdump", "-r", path, "-x", "udp"], capture_output=True, check=True)
    packets = re.split(r"^\S.*\n", dump.stdout.decode(), flags=re.MULTILINE)[1:]
    packets = [bytes.fromhex(re.sub(r"0x\w+:", "", packet)) for packet in packets]
    return [p[48:] if p[0] >> 4 == 6 else p[(p[0] & 15) * 4 + 8 :] for p in packets]


@pytest.mark.parametrize(
    "name",
    [
        "100-IPFIXv10-CISCO",
        "101-NFv9-CISCO-cust_primitives",
        "104-IPFIXv10-IPv6-CISCO-sampling_option",
    ],
)
def test_routers_exports_give_the_counts_that_pmacct_reads(collect, public, name):
    flows, _ = collect(payloads(public(f"formats/netflow/pmacct-{name}-0.pcap")))
    ours, theirs = collections.Counter(), collections.Counter()
    for flow in flows:
        for end, other in (("orig", "resp"), ("resp", "orig")):
            ends = flow[f"id.{end}_h"], flow[f"id.{other}_h"]
            ours.update(
                {(*ends, "packets"): flow[f"{end}_pkts"], (*ends, "bytes"): flow[f"{end}_ip_bytes"]}
            )
    for line in public(f"formats/netflow/pmacct-{name}.expected.json").read_text().splitlines():
        row = json.loads(line)
        theirs.update(
            {(row["ip_src"], row["ip_dst"], key): row[key] for key in ("packets", "bytes")}
        )
    assert +ours == theirs


@pytest.mark.threads
def test_every_router_sample_decodes_or_is_refused_with_the_cause(watch, public, tmp_path):
    folder = public("formats/netflow")
    routers = collections.defaultdict(list)
    for path in [*folder.glob("*.pcap"), *folder.glob("payloads/*.dat")]:
        routers[re.sub(r"[-_](options-)?(opt)?(tpl|template|data).*", "", path.stem)].append(path)
    running = watch("--netflow", 0, "--flows", tmp_path / "flows")
    sent = 0
    for number, (router, paths) in enumerate(sorted(routers.items()), 1):
        paths.sort(key=lambda path: not re.search("tpl|template", path.name))
        datagrams = [datagram for path in paths for datagram in payloads(path)]
        send(running, datagrams, f"127.0.1.{number}")
        sent += len(datagrams)
        running.wait_for_inputs(sent)
        assert running.metric("dropped_total", "bad_datagram") == 0, router
    causes = {
        cause: running.metric("dropped_total", cause) for cause in ("no_template", "not_a_flow")
    }
    # The samples are single datagrams out of longer streams, so their sequences have gaps.
    losses = re.findall(r'dropped_total{.*cause="(\w+)".*} [1-9]', running.get("/metrics")[1])
    assert set(losses) <= {*causes, "sequence_gap"}
    assert causes == {"no_template": 31, "not_a_flow": 79}
    running.stop()
    flows = [json.loads(line) for line in (tmp_path / "flows").read_text().splitlines()]
    assert len(flows) > 400
    assert all(1.2e9 < flow["ts"] < 1.8e9 and flow["duration"] < 86400 for flow in flows)
