import json
import time
import uuid

import pytest

from experiments.service import named, note, wait_for
from tests.incidents import scenes
from tests.watch.broker import PASSWORD, USER, Broker
from tests.watch.logs import (
    append,
    assert_named,
    eve_hello,
    eve_records,
    hellos,
    ids,
    joined,
    lines,
    scanner,
    short_scan,
    suspects,
)

pytestmark = pytest.mark.slow
QUICK = '[librdkafka]\n"session.timeout.ms" = 4000\n"heartbeat.interval.ms" = 500\n'


@pytest.fixture(scope="module")
def broker(tmp_path_factory):
    running = Broker(tmp_path_factory.mktemp("broker"))
    yield running
    running.kill()


class Topic:
    def __init__(self, broker, partitions=4):
        import confluent_kafka
        from confluent_kafka.admin import AdminClient, NewTopic

        self.kafka = confluent_kafka
        self.name = uuid.uuid4().hex
        self.url = f"kafka://{broker.address}/{self.name}"
        self.settings = {"bootstrap.servers": broker.address, "log_level": 0}
        admin = AdminClient(self.settings)
        admin.create_topics([NewTopic(self.name, partitions)])[self.name].result(60)
        self.count = partitions
        self.sent = 0
        self.received = []
        self.reader = None

    def send(self, messages, sticky_ms=0):
        """Without a key, a producer keeps to a random partition for `sticky_ms`."""
        options = {"enable.idempotence": True, "sticky.partitioning.linger.ms": sticky_ms}
        producer = self.kafka.Producer(self.settings | options)
        for sensor, line in messages:
            producer.produce(self.name, line, sensor)
            self.sent += 1
        assert producer.flush(60) == 0

    def partitions(self, offset):
        return [
            self.kafka.TopicPartition(self.name, number, offset) for number in range(self.count)
        ]

    def events(self):
        if self.reader is None:
            self.reader = self.kafka.Consumer(self.settings | {"group.id": "reader"})
            self.reader.assign(self.partitions(0))
        self.received += [m for m in self.reader.consume(1000, 0.1) if not m.error()]
        events = [json.loads(message.value()) for message in self.received]
        assert [m.key().decode() for m in self.received] == [note(e, "incident_id") for e in events]
        return events

    def committed(self, suffix=""):
        asker = self.kafka.Consumer(self.settings | {"group.id": self.name + suffix})
        offsets = asker.committed(self.partitions(0), 60)
        asker.close()
        return sum(max(one.offset, 0) for one in offsets)


@pytest.fixture
def worker(watch, tmp_path):
    def start(source, *options, name="run", group=None, settings=QUICK):
        (tmp_path / "kafka.toml").write_text(settings)
        if "-o" not in options:
            options = (*options, "-o", tmp_path / name / "eve.json")
        source_options = ("--kafka", source.url, "--group", group or source.name)
        return watch("--config", tmp_path / "kafka.toml", *source_options, *options, name=name)

    return start


@pytest.fixture(scope="module")
def offices(cli, tmp_path_factory):
    """The simulated flows of eight sensors, mixed in order of time."""
    messages = []
    for seed in range(1, 9):
        log = tmp_path_factory.mktemp("office") / "conn.log"
        cli("simulate", "traffic", "-o", log, "--seed", seed)
        flows = cli("flows", log).stdout.splitlines()
        messages += [(i / len(flows), f"office-{seed}", line) for i, line in enumerate(flows)]
    return [message[1:] for message in sorted(messages)]


def test_two_workers_of_which_one_is_killed_give_the_ids_of_a_single_run(broker, worker, offices):
    flows, incidents = Topic(broker), Topic(broker)
    pair = [worker(flows, "-o", incidents.url, name=name) for name in "ab"]
    for one in pair:
        one.wait_for_message("took the partitions")
    third = len(offices) // 3
    flows.send(offices[:third])
    wait_for(lambda: flows.committed() == third)
    flows.send(offices[third : 2 * third])
    time.sleep(0.2)
    assert all(one.metric("sensors") > 0 for one in pair)
    pair[0].kill()
    flows.send(offices[2 * third :])
    pair[1].wait_for(lambda: flows.committed() == len(offices), 60)
    pair[1].stop()

    single = worker(flows, name="single", group="single")
    single.wait_for_inputs(len(offices))
    expected = single.stop()
    assert len(ids(expected)) >= 35
    assert {event["host"] for event in expected} == {sensor for sensor, _ in offices}
    wait_for(lambda: ids(incidents.events()) >= ids(expected))
    assert ids(incidents.events()) == ids(expected)


@pytest.mark.parametrize(("workers", "sticky_ms"), [("a", 10), ("ab", 0)])
def test_messages_without_a_key_give_the_incidents_of_their_whole_log(
    broker, worker, cli, events, tmp_path, workers, sticky_ms
):
    cli("simulate", "traffic", "-o", tmp_path / "conn.log", "--seed", 3)
    rows = cli("flows", tmp_path / "conn.log").stdout.splitlines()
    flows = Topic(broker)
    team = [worker(flows, name=name) for name in workers]
    for one in team:
        one.wait_for_message("took the partitions")
    flows.send(((None, f'{{"conn": {row}}}') for row in rows), sticky_ms)
    flows.send(("roof", line) for line in lines(short_scan(0)))
    wait_for(lambda: flows.committed("-keyless") == flows.committed() == flows.sent)
    found = [event for one in team for event in one.stop()]
    assert suspects(event for event in found if "host" in event) == {scanner(0)}
    found = [event for event in found if "host" not in event]
    expected = events(tmp_path / "conn.log")
    assert len(expected) >= 4
    assert (named(found), ids(found)) == (named(expected), ids(expected))


def test_another_worker_goes_on_with_the_messages_without_a_key(broker, worker, tmp_path):
    flows = Topic(broker)
    beacon = [flow | {"ts": flow["ts"] + 2000 * k} for k in range(8) for flow in scenes.beacon()]
    found = []
    for name, half in (("a", beacon[:800]), ("b", beacon[800:])):
        flows.send((None, line) for line in lines(half))
        running = worker(flows, "--rebuild", 25, "--flows", tmp_path / "flows", name=name)
        running.wait_for_inputs(800 if name == "a" else 900)
        found += running.stop()
        assert flows.committed("-keyless") == flows.sent
    assert [note(event, "status") for event in found].count("opened") == len(ids(found)) == 1
    assert len((tmp_path / "flows").read_text().splitlines()) == len(beacon)


@pytest.mark.parametrize(
    ("key", "counts"), [(None, (4, 4)), (None, (1, 1)), ("roof", (4, 4)), ("roof", (4, 3))]
)
def test_the_events_of_another_topic_name_the_flows(broker, worker, tmp_path, key, counts):
    conn, ssl = (Topic(broker, count) for count in counts)
    flows = scenes.browsing()
    conn.send((key, line) for line in lines(flows))
    ssl.send((key, line) for line in lines(hellos(flows)))
    conn.url += f",{ssl.name}"
    running = worker(conn, "--flows", tmp_path / "flows")
    running.wait_for_inputs(600)
    running.stop()
    assert_named(tmp_path / "flows", flows)
    assert ("without a key" in running.messages) == (key is None and counts != (1, 1))


def test_an_exporters_records_are_one_flow_also_if_their_worker_is_killed(broker, worker, tmp_path):
    flows = Topic(broker, 1)
    rows = lines([eve_hello(0.1, 50000)], *(eve_records(minute, 50000) for minute in range(3)))
    first = worker(flows, "--flows", tmp_path / "flows", name="a")
    for part in (rows[:2], rows[2:3], rows[3:5]):
        flows.send(("roof", line) for line in part)
        first.wait_for_inputs(flows.sent)
        time.sleep(1.5)
    first.wait_for(lambda: flows.committed() >= 3)
    assert flows.committed() == 3
    first.kill()
    flows.send(("roof", line) for line in rows[5:])
    for name in "bc":
        running = worker(flows, "--flows", tmp_path / "flows", name=name)
        running.wait_for_inputs(flows.sent)
        running.stop()
        assert joined(tmp_path / "flows") == [("n50000.example", 30, 30)]
        assert flows.committed() == flows.sent


def test_a_start_at_the_end_misses_no_message_without_a_key(broker, worker, tmp_path):
    flows = Topic(broker)
    flows.send((None, line) for line in lines(short_scan(0)))
    settings = QUICK + '"auto.offset.reset" = "latest"\n'
    running = worker(flows, "--flows", tmp_path / "flows", "--rebuild", 0, settings=settings)
    running.wait_for(lambda: flows.committed() == flows.sent)
    flows.send((None, line) for line in lines(short_scan(1)))
    running.wait_for(lambda: flows.committed("-keyless") == flows.sent)
    assert suspects(running.stop()) == {scanner(1)}
    assert len(joined(tmp_path / "flows")) == 150


def test_each_partition_can_be_a_sensor_of_its_own(broker, worker):
    flows = Topic(broker)
    flows.send((None, line) for line in lines(short_scan(0)))
    running = worker(flows, "--keyless", "partition")
    running.wait_for(lambda: running.metric("sensors") == 4)


def test_sensors_with_the_same_addresses_are_kept_apart(broker, worker, watch, log):
    flows = Topic(broker)
    scan = lines(scenes.scan()[:400])
    flows.send([*((f"few-{i % 100}", line) for i, line in enumerate(scan)), ("roof", "{oops")])
    flows.send(("roof", line) for line in scan)
    running = worker(flows)
    running.wait_for_inputs(801)
    assert running.metric("sensors") == 101
    found = running.stop()
    assert "offset" in running.messages
    append(log, scan)
    assert found == watch("--follow", log, "--sensor", "roof", name="file").stop()


def test_an_incident_that_is_older_than_the_rebuilt_context_keeps_its_id(broker, worker):
    flows = Topic(broker)
    beacon = [flow | {"ts": flow["ts"] + 2000 * k} for k in range(8) for flow in scenes.beacon()]
    for half in (beacon[:800], beacon[800:]):
        flows.send(("roof", line) for line in lines(half))
        running = worker(flows, "--rebuild", 100)
        running.wait_for_inputs(800)
        found = running.stop()
        assert flows.committed() == flows.sent
    assert len(ids(found)) == 1
    assert [note(event, "status") for event in found].count("opened") == 1
    assert found[-1]["timestamp"] > "2023-11-15T02"


def test_a_topic_that_is_not_there_makes_it_unhealthy(broker, watch):
    running = watch("--kafka", f"kafka://{broker.address}/mistyped")
    running.wait_for(lambda: "Unknown topic" in running.get("/healthz")[1])


def test_a_stop_in_the_middle_of_joining_is_clean(broker, worker):
    flows = Topic(broker)
    leader = worker(flows, name="leader")
    leader.wait_for_message("took the partitions")
    for number, pause in enumerate((0, 0.2, 0.6)):
        joining = worker(flows, name=f"joining-{number}")
        time.sleep(pause)
        joining.stop()


def test_nothing_is_committed_while_a_report_is_undelivered(broker, worker):
    flows = Topic(broker)
    flows.send(("roof", line) for line in lines(short_scan(0)))
    stuck = worker(flows, "-o", "/dev/full")
    stuck.wait_for_message("No space left")
    stuck.stop(status=1)
    assert flows.committed() == 0
    running = worker(flows)
    assert suspects(running.wait_for(lambda: running.events)) == {scanner(0)}
    running.wait_for(lambda: flows.committed() == 150)


@pytest.mark.parametrize("password", [PASSWORD, "wrong-horse-battery"])
def test_tls_and_sasl_pass_through_and_reach_no_message(broker, worker, password):
    flows = Topic(broker)
    flows.send(("roof", line) for line in lines(short_scan(0)))
    flows.url = flows.url.replace(broker.address, broker.secure_address)
    settings = f"""{QUICK}
        security.protocol = "SASL_SSL"
        ssl.ca.location = "{broker.certificate}"
        sasl = {{mechanism = "PLAIN", username = "{USER}", password = "{password}"}}
        debug = "conf,security,broker"
    """
    running = worker(flows, settings=settings)
    if password == PASSWORD:
        running.wait_for(lambda: running.events)
    else:
        running.wait_for(lambda: "uthentication" in running.get("/healthz")[1])
    text = running.get("/healthz")[1] + running.get("/metrics")[1]
    running.stop()
    assert "sasl" in running.messages
    for secret in (USER, password, str(broker.certificate)):
        assert secret not in text + running.messages


def test_a_dead_broker_holds_the_reports_and_loses_none(broker, worker, watch, log):
    flows, incidents = Topic(broker), Topic(broker)
    producer = watch("--follow", log, "-o", incidents.url, name="producer")
    consumer, stopped = worker(flows), worker(flows, "-o", incidents.url, name="stopped", group="g")
    consumer.wait_for_message("took the partitions")
    broker.kill()
    append(log, lines(short_scan(0), short_scan(1)))
    producer.wait_for(lambda: producer.metric("undelivered_reports") == 2)
    producer.wait_for_message("its lines are kept")
    consumer.wait_for(lambda: consumer.get("/healthz")[0] == 503)
    stopped.stop()
    broker.start()
    producer.wait_for(lambda: suspects(incidents.events()) == {scanner(0), scanner(1)}, 90)
    flows.send(("roof", line) for line in lines(short_scan(2)))
    consumer.wait_for(lambda: consumer.events, 90)
    for running in (producer, consumer):
        running.wait_for(lambda running=running: running.get("/healthz")[0] == 200)
        running.stop()
