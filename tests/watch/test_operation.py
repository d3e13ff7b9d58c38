import json
import os
import re
import resource
import shutil
import socket
import subprocess
from pathlib import Path

import pytest

from experiments.program import ROOT
from experiments.service import DIRECT, named, note, read_events, wait_for
from tests.incidents import scenes
from tests.watch.logs import append, lines, scanner, short_scan, suspects


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('follow = "x"\n\nrepaet = 5', ":3: there is no key 'repaet'"),
        ('follow = "x"\nrepeat = "often"', ":2: repeat must be a whole number"),
        ('follow = "x"\nfilter = "tcp"', ":2: filter is for interface"),
        ('follow = ["x", "./x"]', ":1: ./x is given twice"),
        ('follow = ["x", "y"]\nrotated = "z*"', ":2: give one pattern for each"),
        ('follow = "x"\nmemory = 512', ":2: '512' is not a size"),
        ('follow = "x"\nhome = ["office"]', ":2: 'office' is not an address"),
        ('follow = "x"\nallow = ["10.0.0"]', ":2: '10.0.0' is not an address"),
        ('follow = "x"\nmetrics = "::1"', ":2: '::1' is not a port"),
        ('netflow = 0\nexporter = "router"', ":2: 'router' is not an address"),
        ('follow = "x"\noutput = "http://x"', ":2: a URL starts with"),
        ('follow = "x"\noutput = "./x"', "it is also an input"),
        ('kafka = "localhost:1"', ":1: a Kafka URL is"),
        ('kafka = "kafka://me:hunter2@localhost:1/t"', ":1: a Kafka URL takes no password"),
        (
            'kafka = "localhost:1/t"\n[librdkafka]\nsasl.pasword = "hunter2"',
            ":3: librdkafka has no",
        ),
        ('kafka = "localhost:1/t"\n[librdkafka]\nsecurity.protocol = "hunter2"', ":3: librdkafka"),
        ('kafka = "localhost:1/t"\n[librdkafka]\nenable.auto.commit = true', ":3: enable.auto"),
        ('kafka = "localhost:1/t"\n[librdkafka]\nsasl.password = trunk', ":3: this is not TOML"),
        ('kafka = "localhost:1/t"\n[librdkafka]\nmodel = "m"', ":3: model must stand above"),
    ],
)
def test_a_bad_setting_is_named_with_its_line(cli, tmp_path, monkeypatch, text, complaint):
    monkeypatch.chdir(tmp_path)
    Path("watch.toml").write_text(text)
    result = cli("watch", "--config", "watch.toml", status=1)
    assert complaint in result.stderr
    assert "hunter2" not in result.stderr


def test_wrong_usage_and_wrong_files_are_refused_at_once(cli, model, tmp_path):
    assert "name a source" in cli("watch", status=2).stderr
    assert "regular file" in cli("watch", "--follow", "/dev/null", status=1).stderr
    assert "cannot score traffic" in cli("watch", "--netflow", 0, "-m", model, status=1).stderr
    (tmp_path / "wide").write_text("{}", encoding="utf-16")
    assert "plain text" in cli("watch", "--follow", tmp_path / "wide", status=1).stderr


def test_a_log_that_its_user_may_not_read_is_refused(as_root, cli, log, monkeypatch):
    monkeypatch.setenv("ASAN_OPTIONS", "detect_leaks=0")
    log.touch()
    log.parent.chmod(0o700)
    result = cli("watch", "--follow", log, "--user", "nobody", status=1)
    assert "the user nobody may not read it" in result.stderr


def test_options_go_before_the_file(watch, log, tmp_path):
    append(log, lines(short_scan(0), short_scan(1)))
    config = tmp_path / "watch.toml"
    text = 'interface = "eth9"\nfilter = "tcp"\nsensor = "a"\n'
    config.write_text(f'{text}allow = "{scanner(0)}"\noutput = ["{tmp_path}/run/eve.json"]')
    (event,) = watch("--config", config, "--follow", log, "--sensor", "b").stop()
    assert (event["host"], event["src_ip"]) == ("b", scanner(1))


@pytest.mark.threads
def test_a_taught_model_is_swapped_in_and_a_bad_one_refused(watch, log, model, tmp_path):
    current = tmp_path / "site.model"
    shutil.copy(ROOT / "models/traffic.model", current)
    lesson = scenes.write(tmp_path / "lesson.json", scenes.beacon())
    # The plain program teaches it, since a lesson takes minutes under ThreadSanitizer.
    teach = ["learn", lesson, "--as", "agent", "-o", tmp_path / "taught.model"]
    subprocess.run([ROOT / "build/neuropulse", *teach], check=True, capture_output=True)
    running = watch("--follow", log, "-m", current)
    scan = lines(scenes.scan())
    append(log, [*lines(scenes.beacon("192.0.2.40")), *scan[:500]])
    running.wait_for_inputs(700)
    for bad in (current.read_bytes()[:-9], model.read_bytes()):
        current.write_bytes(bad)
        append(log, scan[500:600])
        running.reload()
    assert running.metric("reloads_total", "refused") == 2
    (tmp_path / "taught.model").rename(current)
    append(log, scan[600:])
    running.reload()
    append(log, lines(scenes.beacon("192.0.2.41", "203.0.113.98")))
    running.wait_for(lambda: running.metric("records_total") == 1500)
    expected = [("agent", "192.0.2.41"), ("c2", "192.0.2.40"), ("scan", scenes.SCANNER)]
    assert named(running.stop()) == expected


@pytest.mark.threads
def test_the_output_is_reopened_after_sighup_or_when_it_is_deleted(watch, log):
    running = watch("--follow", log)
    rotated = running.output.with_suffix(".1")
    for number in range(3):
        append(log, lines(short_scan(number)))
        assert suspects(running.wait_for(lambda: running.events)) == {scanner(number)}
        if number == 0:
            running.output.rename(rotated)
            running.reload()
        else:
            running.output.unlink()
    assert suspects(read_events(rotated)) == {scanner(0)}


def limit_files(running, size):
    resource.prlimit(running.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


def test_a_full_disk_holds_the_reports_and_loses_none(watch, log, tmp_path):
    (tmp_path / "run").mkdir()
    earlier = " " * 2_000_000 + "half a line"
    (tmp_path / "run/eve.json").write_text(earlier)
    running = watch("--follow", log)
    limit_files(running, len(earlier) + 500)
    append(log, lines(short_scan(0), short_scan(1)))
    running.wait_for(lambda: running.metric("undelivered_reports") == 2)
    running.wait_for_message("eve.json: cannot write: File too large")
    assert running.get("/healthz")[0] == 503
    limit_files(running, resource.RLIM_INFINITY)
    running.wait_for(lambda: running.metric("delivered_reports_total") == 2)
    assert running.get("/healthz")[0] == 200
    first, *rest = running.output.read_text().splitlines()
    assert first == earlier
    assert suspects(map(json.loads, rest)) == {scanner(0), scanner(1)}


def test_what_was_undelivered_at_a_stop_comes_after_the_next_start(watch, log):
    append(log, lines(short_scan(0)))
    running = watch("--follow", log, "-o", "/dev/full")
    running.stop(status=1)
    assert "No space left on device" in running.messages
    assert 'undelivered: {"timestamp"' in running.messages
    log.write_text("")
    assert suspects(watch("--follow", log).stop()) == {scanner(0)}


def test_a_dead_output_makes_no_other_repeat_and_gets_all_when_it_is_back(watch, log, tmp_path):
    dead, healthy = tmp_path / "dead", tmp_path / "healthy"
    dead.symlink_to("/dev/full")
    options = ("--follow", log, "-o", dead, "-o", healthy)
    for number in range(2):
        append(log, lines(short_scan(number)))
        running = watch(*options)
        running.wait_for(lambda it=running: it.metric("delivered_reports_total") == 1)
        running.kill() if number == 0 else running.stop(status=1)
    dead.unlink()
    watch(*options).stop()
    assert [event["src_ip"] for event in read_events(healthy)] == [scanner(0), scanner(1)]
    assert read_events(dead) == read_events(healthy)


@pytest.mark.heavy
def test_a_dead_file_of_flows_does_not_stop_detection(watch, log):
    append(log, lines(*[scenes.browsing(seed=seed) for seed in range(160)], short_scan(9)))
    running = watch("--follow", log, "--flows", "/dev/full")
    running.wait_for(lambda: scanner(9) in suspects(running.events))
    assert running.metric("dropped_total", "flows_full") > 0


@pytest.mark.heavy
def test_reading_goes_on_while_an_output_takes_nothing(watch, log):
    scans = [short_scan(n) for n in range(1300)]
    append(log, lines(*scans))
    running = watch("--follow", log, "-o", "-", stdout=subprocess.PIPE)
    running.wait_for(lambda: running.metric("incidents_total") == len(scans))
    assert running.metric("undelivered_reports") > 1000
    with running.process.stdout as reports:
        seen = set()
        while len(seen) < len(scans):
            seen.add(json.loads(reports.readline())["src_ip"])
    append(log, lines(short_scan(2000)))
    assert running.process.wait(60) == 1
    assert "standard output was closed" in running.messages


def test_syslog_gets_each_report_also_after_its_daemon_restarts(watch, log, tmp_path_factory):
    path = tmp_path_factory.mktemp("s") / "log"

    def listen(family, address):
        listener = socket.socket(family, socket.SOCK_DGRAM)
        listener.bind(address)
        listener.settimeout(60)
        return listener

    def suspect(listener, host):
        pattern = rf"<28>\w{{3}} [ \d]\d [\d:]{{8}} {host}neuropulse\[\d+\]: (\{{.*\}})"
        return json.loads(re.fullmatch(pattern, listener.recv(65535).decode())[1])["src_ip"]

    with listen(socket.AF_INET, ("127.0.0.1", 0)) as remote:
        with listen(socket.AF_UNIX, str(path)):
            url = f"syslog://127.0.0.1:{remote.getsockname()[1]}"
            running = watch("--follow", log, "-o", f"syslog://{path}", "-o", url)
        append(log, lines(short_scan(0)))
        assert suspect(remote, r"\S+ ") == scanner(0)
    running.wait_for_message("its lines are kept")
    path.unlink()
    with listen(socket.AF_UNIX, str(path)) as local:
        assert suspect(local, "") == scanner(0)
    running.stop()


def test_listeners_are_on_loopback_and_not_shared(watch, cli):
    running = watch("--netflow", 0)
    assert running.url.startswith("http://127.0.0.1:")
    assert "NetFlow and IPFIX on 127.0.0.1:" in running.messages
    second = cli("watch", "--netflow", 0, "--metrics", running.url.split(":")[-1], status=1)
    assert "Address already in use" in second.stderr


@pytest.mark.threads
def test_metrics_count_the_work_and_show_drift(watch, log):
    append(log, lines(scenes.browsing()))
    running = watch("--follow", log)
    running.wait_for_inputs(400)
    calm, joules = (
        running.metric("score_drift_ratio"),
        running.metric("estimated_energy_joules_total"),
    )
    assert 400e-10 < joules < 400e-6
    append(log, lines(scenes.flood()))
    running.wait_for(lambda: running.metric("incidents_total", "flood") == 1)
    assert calm < 0.2 < 0.8 < running.metric("score_drift_ratio")
    running.reload()
    assert running.metric("score_drift_ratio") > 0.8
    assert running.metric("estimated_energy_joules_total") > joules
    assert 0.05 < running.metric("table_fill_ratio", "hosts") < 0.1
    health = json.loads(running.get("/healthz")[1])
    assert (health["healthy"], health["incidents"]["flood"]) == (True, 1)
    assert health["records"] >= 3400
    assert note(running.stop()[0], "class") == "flood"


@pytest.mark.slow
def test_prometheus_scrapes_the_metrics_and_answers_the_dashboard(watch, day, tmp_path):
    from urllib.parse import urlencode

    running = watch("--follow", day)
    running.wait_for(lambda: running.metric("incidents_total") == 5)
    text = running.get("/metrics")[1]
    subprocess.run(["promtool", "check", "metrics"], input=text, text=True, check=True)

    job = {"job_name": "neuropulse", "static_configs": [{"targets": [running.url[7:]]}]}
    config = {"global": {"scrape_interval": "1s"}, "scrape_configs": [job]}
    (tmp_path / "prometheus.yml").write_text(json.dumps(config))
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"

    def query(expression):
        try:
            with DIRECT.open(
                f"http://{address}/api/v1/query?{urlencode({'query': expression})}"
            ) as r:
                return json.load(r)["data"]["result"]
        except OSError:
            return []

    options = ["--config.file=prometheus.yml", "--storage.tsdb.path=data"]
    with subprocess.Popen(
        ["prometheus", *options, f"--web.listen-address={address}"],
        cwd=tmp_path,
        stderr=subprocess.DEVNULL,
        env={"PATH": os.environ["PATH"]},
    ) as prometheus:
        try:
            (total,) = wait_for(lambda: query("sum(neuropulse_incidents_total)"))
            assert total["value"][1] == "5"
            dashboard = json.loads((ROOT / "packaging/grafana.json").read_text())
            for target in (t for panel in dashboard["panels"] for t in panel["targets"]):
                expression = re.sub(r"\$__\w+", "1m", target["expr"]).replace("$instance", ".*")
                wait_for(lambda expression=expression: query(expression), expression, 30)

            def health():
                (target,) = dashboard["panels"][0]["targets"]
                assert target["instant"]
                expression = target["expr"].replace("$__range", "1h").replace("$instance", ".*")
                return query(expression)[0]["value"][1]

            assert health() == "1"
            running.kill()
            wait_for(lambda: health() == "-1")
        finally:
            prometheus.kill()
