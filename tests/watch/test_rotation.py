"""Logs that Zeek archives, that rsync replaces, or that vanish."""

import contextlib
import datetime
import gzip
import json
import os
import signal
import time

import pytest

from tests.incidents import scenes
from tests.watch.logs import TSV_HEADER, append, as_tsv, lines

pytestmark = pytest.mark.heavy

START = datetime.datetime(2026, 1, 5, 22)  # The third hour is in the next day's folder.
ROWS = 40


def rows(hour):
    """Flows that are spread over the hour."""
    first = START.replace(tzinfo=datetime.UTC).timestamp() + 3600 * hour
    return [flow | {"ts": first + 90 * n} for n, flow in enumerate(scenes.scan()[:ROWS])]


def stamp(hour, form="%Y-%m-%d-%H-%M-%S"):
    return (START + datetime.timedelta(hours=hour)).strftime(form)


class Zeek:
    """Makes the files that Zeek and zeekctl's archive-log make, a step at a time."""

    def __init__(self, root, is_json=False):
        self.spool, self.logs, self.is_json = root / "spool/zeek", root / "logs", is_json
        self.spool.mkdir(parents=True)
        self.logs.mkdir()
        (self.logs / "current").symlink_to(self.spool)
        self.log = self.spool / "conn.log"
        self.hour = 0
        self.begin()

    def begin(self):
        header = [TSV_HEADER, f"#open\t{stamp(self.hour)}\n"]
        append(
            self.log, lines(rows(self.hour)) if self.is_json else header + as_tsv(rows(self.hour))
        )

    def rename(self, name="conn.{}.log"):
        append(self.log, "" if self.is_json else f"#close\t{stamp(self.hour + 1)}\n")
        target = self.spool / name.format(stamp(self.hour), stamp(self.hour + 1))
        target.parent.mkdir(exist_ok=True)
        self.hour += 1
        return self.log.rename(target)

    def rotate(self, *name):
        renamed = self.rename(*name)
        self.begin()
        return renamed

    def archived(self, hour, suffix=""):
        day = self.logs / stamp(hour, "%Y-%m-%d")
        day.mkdir(exist_ok=True)
        return day / f"conn.{stamp(hour, '%T')}-{stamp(hour + 1, '%T')}{suffix}.log.gz"

    def archive(self, renamed, hour):
        self.archived(hour).write_bytes(gzip.compress(renamed.read_bytes()))
        renamed.unlink()
        time.sleep(0.02)  # The next file gets a later time.


@pytest.fixture
def follow(watch, tmp_path):
    def start(path, *options):
        running = watch("--follow", path, "--flows", tmp_path / "flows", *options)
        running.wait_for(lambda: running.metric("backlog") == 0)
        return running

    return start


@pytest.fixture
def expect(tmp_path):
    """Stops the service, which must have read the rows of these hours, once and in order."""

    def check(running, hours, warning=None):
        wait_for_rows(running, len(hours))
        running.stop()
        read = [json.loads(line)["ts"] for line in (tmp_path / "flows").read_text().splitlines()]
        assert read == [flow["ts"] for hour in hours for flow in rows(hour)]
        assert warning in running.messages if warning else "warning" not in running.messages

    return check


def wait_for_rows(running, hours):
    flows = running.output.parent.parent / "flows"
    running.wait_for(lambda: flows.exists() and flows.read_text().count("\n") >= hours * ROWS)


@contextlib.contextmanager
def held_up(running):
    running.process.send_signal(signal.SIGSTOP)
    running.wait_for(lambda: running.status("State").startswith("T"))
    yield
    running.process.send_signal(signal.SIGCONT)


@pytest.mark.parametrize("folder", ["logs/current", "spool/zeek"])
@pytest.mark.parametrize("restarts", [False, True])
@pytest.mark.parametrize("is_json", [False, True])
def test_zeeks_archive_is_found_and_read_in_order(
    follow, expect, tmp_path, folder, restarts, is_json
):
    zeek = Zeek(tmp_path, is_json)
    running = follow(tmp_path / folder / "conn.log")
    wait_for_rows(running, 1)
    if restarts:
        running.stop()
    with contextlib.nullcontext() if restarts else held_up(running):
        renamed = [zeek.rotate() for _ in range(5)]
        for hour in (2, 0, 1, 4):  # Compression ends in any order, and that of hour 3 is half done.
            zeek.archive(renamed[hour], hour)
        zeek.archived(3).write_bytes(gzip.compress(renamed[3].read_bytes())[:200])
        zeek.archived(1, "-logger-2").write_bytes(gzip.compress("".join(lines(rows(9))).encode()))
    running = follow(tmp_path / folder / "conn.log") if restarts else running
    wait_for_rows(running, 6)
    zeek.archive(renamed[3], 3)
    zeek.archive(zeek.rotate(), 5)
    expect(running, range(7))


@pytest.mark.parametrize("queue", ["log-queue", "../log-queue"])
def test_files_in_the_queue_of_zeek_archiver_are_found(follow, expect, tmp_path, queue):
    zeek = Zeek(tmp_path)
    running = follow(zeek.log)
    wait_for_rows(running, 1)
    with held_up(running):
        endings = ["", "", "log_suffix=zeek__"]
        queued = [zeek.rotate(queue + "/conn__{}__{}__" + ending + ".log") for ending in endings]
        zeek.archive(queued[1], 1)
        zeek.archived(2).with_name(".tmp." + zeek.archived(2).stem).write_bytes(b"\x1f\x8b\x08")
    expect(running, range(4))


def test_zeekctls_settings_name_an_archive_elsewhere(follow, expect, tmp_path):
    zeek = Zeek(tmp_path)
    zeek.logs = zeek.logs.rename(tmp_path / "large disk")
    (tmp_path / "spool/zeekctl-config.sh").write_text(f'a="1"\nlogdir="{zeek.logs}"\nz="2"\n')
    running = follow(zeek.log)
    wait_for_rows(running, 1)
    with held_up(running):
        for hour in range(2):
            zeek.archive(zeek.rotate(), hour)
    expect(running, range(3))


@pytest.mark.parametrize("written", [0, 200])
def test_a_half_written_archive_is_waited_for(follow, expect, tmp_path, written):
    zeek = Zeek(tmp_path)
    running = follow(zeek.log)
    wait_for_rows(running, 1)
    with held_up(running):
        zeek.archive(zeek.rotate(), 0)
        zeek.archive(zeek.rotate(), 1)
        whole = zeek.archived(1).read_bytes()
        os.truncate(zeek.archived(1), written)
        os.utime(zeek.archived(1), (time.time() + 5,) * 2)
    time.sleep(0.6)
    with zeek.archived(1).open("ab") as file:
        file.write(whole[written:])
    expect(running, range(3))


def test_archives_from_before_the_first_start_are_left_alone(follow, expect, tmp_path):
    zeek = Zeek(tmp_path)
    zeek.archive(zeek.rotate(), 0)
    waiting = zeek.rotate()
    os.utime(waiting, (time.time() - 60,) * 2)
    # Were this old day's folder listed, its file would be read.
    old = zeek.archived(-1000)
    old.write_bytes(gzip.compress("".join(lines(rows(-1000))).encode()))
    os.utime(old.parent, (0, 0))
    running = follow(zeek.log)
    wait_for_rows(running, 1)
    zeek.archive(waiting, 1)
    zeek.archive(zeek.rotate(), 2)
    expect(running, [2, 3])


@pytest.mark.parametrize("restarts", [False, True])
@pytest.mark.parametrize("is_json", [False, True])
def test_a_file_that_is_nowhere_gives_a_warning(follow, expect, tmp_path, is_json, restarts):
    zeek = Zeek(tmp_path, is_json)
    os.utime(zeek.log, (rows(0)[-1]["ts"],) * 2)
    running = follow(zeek.log)
    wait_for_rows(running, 1)
    if restarts:
        running.stop()
    with contextlib.nullcontext() if restarts else held_up(running):
        zeek.archive(zeek.rotate(), 0)
        zeek.rotate().unlink()
    running = follow(zeek.log) if restarts else running
    running.wait_for(lambda: running.metric("dropped_total", "file_gone") == 1)
    expect(running, [0, 2], "s after the file before it ended")


def rsync(log, text, temporary=".conn.log.Ab12Cd"):
    log.with_name(temporary).write_text(text)
    log.with_name(temporary).rename(log)


@pytest.mark.parametrize("first", [0, 100, 500, 5000])
@pytest.mark.parametrize("restarts", [False, True])
def test_a_longer_copy_is_read_from_the_same_place(follow, expect, log, first, restarts):
    text = "".join(lines(rows(0), rows(1), rows(2)))
    log.write_text(text[:first])
    options = (log, "--rotated", log.parent / "*")
    running = follow(*options)
    for size in (first + 300, first + 6000, len(text)):
        log.with_name("conn.log.Xy34Zw").write_text(text[: size + 50])
        log.with_name(".conn.log.123456").write_text(text[: size + 70])
        if restarts:
            running.stop()
        rsync(log, text[:size])
        running = follow(*options) if restarts else running
        flows = log.parent.parent / "flows"
        running.wait_for(lambda: flows.read_text().count("\n") >= text[:size].count("\n"))  # noqa: B023
    expect(running, range(3))


def test_a_deleted_log_is_unhealthy_until_it_is_back(follow, expect, log):
    append(log, lines(rows(0)))
    running = follow(log)
    wait_for_rows(running, 1)
    log.unlink()
    running.wait_for(lambda: running.get("/healthz")[0] == 503)
    assert f"{log}: cannot open: No such file" in running.get("/healthz")[1]
    append(log, lines(rows(1)))
    running.wait_for(lambda: running.get("/healthz")[0] == 200)
    expect(running, range(2), "No such file")


@pytest.mark.parametrize("is_behind", [False, True])
def test_a_rotation_is_healthy_before_zeek_begins_the_next_file(
    follow, expect, tmp_path, is_behind
):
    zeek = Zeek(tmp_path)
    running = follow(zeek.log)
    wait_for_rows(running, 1)
    with held_up(running):
        if is_behind:
            zeek.archive(zeek.rotate(), 0)
        zeek.archive(zeek.rename(), zeek.hour - 1)
    wait_for_rows(running, zeek.hour)
    time.sleep(1)
    zeek.begin()
    expect(running, range(zeek.hour + 1))  # A health error would have left a warning.


def test_a_pause_that_was_watched_is_no_gap(follow, expect, log):
    """Zeek begins the next file only when it has a row for it."""

    def write(hour, opened, closed):
        mark = "#{}\t2026-01-05-22-00-{:02}\n".format
        append(log, [TSV_HEADER, mark("open", opened), *as_tsv(rows(hour)), mark("close", closed)])

    write(0, 0, 1)
    running = follow(log)
    wait_for_rows(running, 1)
    log.rename(log.with_suffix(".log.1"))
    time.sleep(3)
    write(1, 3, 4)
    expect(running, range(2))
