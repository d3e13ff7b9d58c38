"""An Apache Kafka broker in KRaft mode, on loopback."""

import contextlib
import socket
import subprocess
from pathlib import Path

from experiments.program import ROOT
from experiments.service import wait_for

JARS = ROOT / "build" / "kafka"
USER, PASSWORD = "sensor-user", "correct-horse-battery"


def fetch_jars():
    goal = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"
    pom = Path(__file__).with_name("pom.xml")
    subprocess.run(["mvn", "-q", "-B", "-f", pom, goal, f"-DoutputDirectory={JARS}"], check=True)


def free_addresses(count):
    with contextlib.ExitStack() as stack:
        held = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [f"127.0.0.1:{one.getsockname()[1]}" for one in held]


class Broker:
    """It listens in plain text at `address`, and with TLS and SASL at `secure_address`."""

    def __init__(self, folder):
        fetch_jars()
        self.folder = folder
        self.address, self.secure_address, controller = free_addresses(3)
        self.certificate, key = folder / "certificate.pem", folder / "key.pem"
        request = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=test"]
        request += ["-addext", "subjectAltName=IP:127.0.0.1,DNS:localhost"]
        request += ["-keyout", key, "-out", self.certificate]
        subprocess.run(request, capture_output=True, check=True)
        (folder / "store.pem").write_text(key.read_text() + self.certificate.read_text())
        listeners = f"PLAINTEXT://{self.address},SASL_SSL://{self.secure_address}"
        protocols = "PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL"
        login = "org.apache.kafka.common.security.plain.PlainLoginModule required"
        settings = {
            "process.roles": "broker,controller",
            "node.id": 1,
            "controller.quorum.voters": f"1@{controller}",
            "controller.listener.names": "CONTROLLER",
            "listeners": f"{listeners},CONTROLLER://{controller}",
            "advertised.listeners": listeners,
            "listener.security.protocol.map": f"{protocols},CONTROLLER:PLAINTEXT",
            "log.dirs": folder / "data",
            "num.partitions": 4,
            "offsets.topic.replication.factor": 1,
            "offsets.topic.num.partitions": 1,
            "group.initial.rebalance.delay.ms": 0,
            "group.min.session.timeout.ms": 1000,
            "sasl.enabled.mechanisms": "PLAIN",
            "listener.name.sasl_ssl.plain.sasl.jaas.config": f'{login} user_{USER}="{PASSWORD}";',
            "ssl.keystore.type": "PEM",
            "ssl.keystore.location": folder / "store.pem",
        }
        (folder / "server.properties").write_text(
            "".join(f"{k}={v}\n" for k, v in settings.items())
        )
        storage = ["kafka.tools.StorageTool", "format", "-t", "bmV1cm9wdWxzZS10ZXN0cw", "-c"]
        assert self.java(*storage).wait() == 0, (folder / "messages").read_text()
        self.start()

    def java(self, *arguments):
        options = ["-Xmx512m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", f"{JARS}/*"]
        with (self.folder / "messages").open("a") as log:
            command = ["java", *options, *arguments, self.folder / "server.properties"]
            return subprocess.Popen(command, stdout=log, stderr=log)

    def start(self):
        self.process = self.java("kafka.Kafka")

        def listens():
            assert self.process.poll() is None, (self.folder / "messages").read_text()
            with socket.socket() as caller:
                return caller.connect_ex(("127.0.0.1", int(self.address.split(":")[1]))) == 0

        wait_for(listens, "the broker does not listen", 120)

    def kill(self):
        self.process.kill()
        self.process.wait()
