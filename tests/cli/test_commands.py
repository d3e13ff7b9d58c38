"""The commands end to end, on simulated telemetry."""

import csv
import json
import os
import pty
import shlex
import signal
import subprocess
import zlib

import pytest
from safetensors import safe_open

from experiments.program import command
from experiments.service import wait_for

COMMANDS = ["train", "detect", "eval", "learn", "calibrate", "flows", "info", "bench", "simulate"]


def rows(text):
    return list(csv.DictReader(text.splitlines()))


def test_eval_agrees_with_the_verdicts_of_detect(cli, table, model):
    output = cli("detect", table, "-m", model, "--format", "csv").stdout
    assert output.startswith("row,class,score,alert")
    verdicts, labels = rows(output), [row["label"] for row in rows(table.read_text())]
    assert [int(verdict["row"]) for verdict in verdicts] == list(range(1, 3001))
    pairs = list(zip(verdicts, labels, strict=True))
    figures = json.loads(cli("eval", table, "-m", model, "--json").stdout)
    assert figures["accuracy"] == sum(v["class"] == label for v, label in pairs) / 3000
    false_alarms = sum(v["alert"] == "1" for v, label in pairs if label == "normal")
    assert figures["by_alert"]["false_alarm_rate"] == false_alarms / labels.count("normal")
    mistaken = sum(v["class"] != "normal" for v, label in pairs if label == "normal")
    assert figures["by_class"]["false_alarm_rate"] == mistaken / labels.count("normal")
    assert figures["by_alert"]["auc"] > 0.8
    assert f"{100 * figures['accuracy']:.2f}%" in cli("eval", table, "-m", model).stdout
    alerts = sum(verdict["alert"] == "1" for verdict in verdicts)
    assert f"Alerts: {alerts:,}" in cli("detect", table, "-m", model).stdout


@pytest.mark.threads
def test_detect_is_the_same_for_any_threads_order_and_no_label(cli, table, model):
    def verdicts(lines, threads):
        options = ("--format", "csv", "--threads", threads)
        output = cli("detect", "-", "-m", model, *options, stdin="\n".join(lines).encode()).stdout
        return [line.split(",", 1)[1] for line in output.splitlines()[1:]]

    header, *lines = table.read_text().splitlines()
    turned = [",".join(line.split(",")[-2::-1]) for line in [header, *reversed(lines)]]
    assert verdicts([header, *lines], 1) == verdicts(turned, 5)[::-1]


def test_detect_does_not_mind_a_repeated_label_column(cli, table, model):
    lines = table.read_text().splitlines()
    twice = "\n".join(f"{line},{line.rsplit(',', 1)[1]}" for line in lines).encode()
    assert (
        cli("detect", "-", "-m", model, stdin=twice).stdout
        == cli("detect", table, "-m", model).stdout
    )


def test_train_says_what_it_took_each_column_for(cli, table, quick, tmp_path):
    result = cli("train", "--ignore", "bsr,ta_ns", table, "-o", tmp_path / "m", *quick, "-v")
    for text in [
        "Label: label",
        "Numeric: cqi",
        "timestamp (a timestamp)",
        "bsr (ignored)",
        "Round 3",
    ]:
        assert text in " ".join(result.stderr.split())
    assert "\r" not in result.stderr


def test_train_draws_a_bar_on_a_terminal(table, tmp_path):
    terminal, child = pty.openpty()
    with subprocess.Popen(command("train", table, "-o", tmp_path / "m"), stderr=child) as process:
        os.close(child)
        seen = b""
        while b" left" not in seen:
            seen += os.read(terminal, 4096)
        process.kill()
    os.close(terminal)
    assert b"\rtraining [" in seen
    assert list(tmp_path.iterdir()) == []


def test_settings_from_info_train_the_same_model(cli, model, tmp_path):
    info = json.loads(cli("info", "-m", model, "--json").stdout)
    assert info["classes"][0] == "normal"
    assert f"{info['parameters']:,} parameters" in cli("info", "-m", model).stdout
    (tmp_path / "s.toml").write_text(info["settings"])
    data = model.with_name("train.csv").read_bytes()
    cli("train", "-", "-o", tmp_path / "m", "--config", tmp_path / "s.toml", stdin=data)
    assert (tmp_path / "m").read_bytes() == model.read_bytes()


def test_safetensors_opens_the_model_and_the_checksum_is_as_documented(model):
    with safe_open(model, "numpy") as file:
        assert file.get_tensor("head.weight").shape == (16, 5)
        checksum = file.metadata()["checksum"]
    blank = model.read_bytes().replace(f'"checksum":"{checksum}'.encode(), b'"checksum":"00000000')
    assert f"{zlib.crc32(blank):08x}" == checksum


def test_simulation_depends_on_the_seed_alone(cli, table):
    options = ("simulate", "ran", "-o", "-", "--rows", 3000)
    assert cli(*options, "--seed", 2).stdout == table.read_text() != cli(*options).stdout


@pytest.mark.parametrize("name", COMMANDS)
def test_help_has_an_example_with_real_options(cli, name):
    example = cli(name, "--help").stdout.split("Example:")[1].strip()
    words = shlex.split(example)
    assert words[:2] == ["neuropulse", name]
    usage = cli(*words[1 : 3 if name == "simulate" else 2], "--help").stdout.split("Example:")[0]
    assert all(word in usage for word in words if word.startswith("-"))


@pytest.mark.parametrize(
    "line",
    [
        "",
        "frobnicate",
        "train x",
        "train x -o m --seed -1",
        "detect x -m m --format xml",
        "detect x -m m --threads 0",
        "learn x -m m",
        "learn x -m m -o n --as a --label b",
        "learn x -m m -o n --method magic",
        "learn x -m m -o n --strength -1",
        "calibrate x -m m -o n --false-alarms 2",
        "calibrate x -m m -o n --false-alarms 0,02",
        "train x -o m --false-alarms nan",
        "simulate",
    ],
)
def test_wrong_usage_exits_2(cli, line):
    assert cli(*line.split(), status=2).stdout == ""


def test_bad_model_or_wrong_columns_exit_1_with_the_cause(cli, table, model, tmp_path):
    whole = model.read_bytes()
    for data, cause in [
        (whole[:-1], "cut short"),
        (whole[:-1] + bytes([whole[-1] ^ 1]), "checksum"),
        (whole.replace(b'"format_version":"', b'"format_version":9', 1), "damaged"),
        (table.read_bytes(), "not a safetensors file"),
    ]:
        (tmp_path / "m").write_bytes(data)
        assert cause in cli("detect", table, "-m", tmp_path / "m", status=1).stderr
    result = cli("detect", "-", "-m", model, "--format", "csv", stdin=b"a,b\n1,2\n", status=1)
    assert "standard input: the model needs the missing columns 'cqi'" in result.stderr
    assert result.stdout == ""


def test_failure_leaves_the_old_output_and_the_inputs_alone(cli, table, model, tmp_path):
    old = tmp_path / "out"
    old.write_text("old")
    broken = table.read_bytes() + b"1,2\n"
    result = cli("detect", "-", "-m", model, "--format", "csv", "-o", old, stdin=broken, status=1)
    assert "standard input:3002:" in result.stderr
    assert "overwrite an input" in cli("train", old, "-o", old, status=1).stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_leaves_the_old_output_and_nothing_else(table, model, tmp_path, number):
    output = tmp_path / "verdicts.csv"
    output.write_text("old")
    line = command("detect", "-", "-m", model, "--format", "csv", "-o", output, "--threads", 1)
    # A shell makes its background jobs ignore SIGINT.
    with subprocess.Popen(["env", "--default-signal", *line], stdin=subprocess.PIPE) as detect:
        detect.stdin.write(table.read_bytes() * 10)
        detect.stdin.flush()
        wait_for(lambda: len(list(tmp_path.iterdir())) == 2)
        detect.send_signal(number)
        assert detect.wait() == -number
    assert [(path, path.read_text()) for path in tmp_path.iterdir()] == [(output, "old")]


def test_hostile_names_stay_text(cli, quick, tmp_path):
    data = "x\x1b[2J,label\n" + "1,normal\n9,=cmd()\x1b[31m\n" * 20
    path, model = tmp_path / "t.csv", tmp_path / "m"
    path.write_text(data)
    verdicts = cli("train", path, "-o", model, *quick).stderr
    verdicts += cli("detect", path, "-m", model, "--format", "csv").stdout
    assert "2,'=cmd()" in verdicts
    others = [cli(name, path, "-m", model).stdout for name in ("detect", "eval")]
    others += [
        cli("detect", path, "-m", model, "--format", "csv", "--reasons").stdout,
        cli("learn", path, "--as", "a\x1b[0m", "-m", model, "-o", model, "--force").stdout,
        cli("info", "-m", model).stdout,
        cli("eval", "-", "-m", model, stdin=b"a\x1b\n", status=1).stderr,
    ]
    assert "\x1b" not in "".join([verdicts, *others])
