"""Runs `watch`, and reads its messages, events and metrics."""

import json
import re
import signal
import subprocess
import time
import urllib.error
import urllib.request
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Self, TypeVar

from experiments.program import command

Event = dict[str, Any]
T = TypeVar("T")
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def wait_for(condition: Callable[[], T], what: object = "", seconds: float = 60) -> T:
    """Returns the condition's first true value. The limit only keeps a fault from hanging."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(what() if callable(what) else what)
        time.sleep(0.02)
    return value


def read_events(path: Path) -> list[Event]:
    text = path.read_text() if path.exists() else ""
    return [json.loads(line) for line in text.split("\n")[:-1]]


def note(event: Event, key: str) -> str:
    return str(event["alert"]["metadata"][key][0])


def named(events: Sequence[Event]) -> list[tuple[str, str]]:
    """Each incident once, by its class and its suspect, or a flood by its target."""
    latest = {note(event, "incident_id"): event for event in events}.values()
    return sorted(
        (note(event, "class"), event["dest_ip" if note(event, "class") == "flood" else "src_ip"])
        for event in latest
    )


class Watch:
    """One run of the service, whose files go to `folder`."""

    def __init__(
        self, folder: Path, *options: object, prefix: Sequence[str] = (), **popen: Any
    ) -> None:
        folder.mkdir(exist_ok=True)
        self.output = folder / "eve.json"
        self.log = folder / "messages"
        if "-o" not in options and "--config" not in options:
            options = (*options, "-o", self.output)
        if "--state" not in options:
            options = (*options, "--state", folder / "state")
        arguments = [*prefix, *command("watch", *options, "--metrics", 0)]
        with self.log.open("w") as log:
            self.process = subprocess.Popen(arguments, stderr=log, **popen)
        try:
            self.url = self.wait_for_message(r"metrics are at (\S+)/metrics\n.*watching")[1]
        except BaseException:
            self.kill()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    @property
    def messages(self) -> str:
        return self.log.read_text()

    @property
    def events(self) -> list[Event]:
        return read_events(self.output)

    def wait_for(self, condition: Callable[[], T], seconds: float = 60) -> T:
        def holds() -> T:
            has_ended = self.process.poll() is not None
            value = condition()
            if has_ended and not value:
                raise RuntimeError(f"it has ended: {self.messages}")
            return value

        return wait_for(holds, lambda: self.messages, seconds)

    def wait_for_message(self, pattern: str) -> re.Match[str]:
        found = self.wait_for(lambda: re.search(pattern, self.messages))
        assert found is not None
        return found

    def get(self, path: str) -> tuple[int, str]:
        try:
            with DIRECT.open(self.url + path, timeout=30) as response:
                return response.status, response.read().decode()
        except urllib.error.HTTPError as error:
            return error.code, error.read().decode()

    def metric(self, name: str, labels: str = "") -> float:
        """The sum of the samples whose labels contain that text."""
        pattern = rf"^neuropulse_{name}(\{{.*\}})? (\S+)$"
        samples = re.findall(pattern, self.get("/metrics")[1], re.MULTILINE)
        return sum(float(value) for found, value in samples if labels in found)

    def wait_for_inputs(self, count: int) -> None:
        self.wait_for(lambda: self.metric("inputs_total") >= count)

    def status(self, key: str) -> str:
        """From the kernel's account of the process."""
        text = Path(f"/proc/{self.process.pid}/status").read_text()
        return dict(line.split(":", 1) for line in text.splitlines())[key].strip()

    @property
    def netflow_port(self) -> int:
        return int(self.wait_for_message(r"IPFIX on \S+:(\d+)")[1])

    def export(self, capture: Path, *options: str) -> None:
        """Has softflowd send it the flows of a capture."""
        target = f"127.0.0.1:{self.netflow_port}"
        softflowd = ["softflowd", "-r", capture.name, "-a", "-n", target, *options]
        subprocess.run(softflowd, cwd=capture.parent, capture_output=True, check=True)

    def reload(self) -> None:
        before = self.metric("reloads_total")
        self.process.send_signal(signal.SIGHUP)
        self.wait_for(lambda: self.metric("reloads_total") > before)

    def stop(self, status: int = 0) -> list[Event]:
        self.process.terminate()
        if self.process.wait(120) != status or "Sanitizer" in self.messages:
            raise RuntimeError(f"status {self.process.returncode}: {self.messages}")
        return self.events

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()
