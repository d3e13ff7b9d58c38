import re
import shutil
import subprocess
import xml.etree.ElementTree as ET

import pytest

from experiments.program import PROGRAM, ROOT
from experiments.service import named, read_events, wait_for

PACKAGING = ROOT / "packaging"


def shell(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout + result.stderr


def complete(*words):
    script = 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _neuropulse "$1"'
    script += '; echo "${COMPREPLY[@]}"'
    return shell("bash", "-c", script, PACKAGING / "completion.bash", PROGRAM, *words).split()


def test_completion_offers_commands_options_and_values():
    assert complete("wa") == ["watch"]
    assert complete("simulate", "") == ["ran", "traffic", "hosts"]
    assert complete("hunt", "--ho") == ["--home", "--host"]
    assert complete("train", "--input", "") == ["table", "traffic", "relations"]
    assert complete("watch", "--f") == ["--filter", "--follow", "--flows"]
    assert complete("detect", "a.pcap", "--format", "") == ["text", "csv", "eve"]
    assert complete("detect", "") == []


def test_the_manuals_name_every_command_and_setting():
    page = (PACKAGING / "neuropulse.1").read_text()
    assert set(re.findall(r'^\.TP\n\.B[IR]? "?([a-z]+)', page, re.MULTILINE)) == set(complete(""))
    manual = (ROOT / "docs/operations.md").read_text()
    for option in set(complete("watch", "--")) - {"--help", "--config"}:
        assert f"`{option[2:].replace('-', '_')}`" in manual


def test_wazuh_has_a_rule_for_each_class_with_its_technique(events, day):
    rules = ET.parse(PACKAGING / "wazuh_rules.xml").findall("rule")
    techniques = {rule.findtext("field"): rule.findtext("mitre/id") for rule in rules}
    for alert in (event["alert"] for event in events(day)):
        assert [techniques[f"^{alert['signature_id']}$"]] == alert["metadata"]["mitre_technique_id"]


def test_wazuh_tries_our_rules_before_its_own_and_one_of_them_always_alerts():
    rules = ET.parse(PACKAGING / "wazuh_rules.xml").findall("rule")

    def under(parent):
        return [rule for rule in rules if rule.findtext("if_sid") == parent]

    (root,) = under("86601")
    assert root.get("level") == "0"
    bare = [rule for rule in under(root.get("id")) if len(rule) == 2]
    assert [rule.get("level") for rule in bare] == ["3"]


def test_the_debian_changelog_begins_with_this_version(cli):
    version = cli("--version").stdout.split()[-1]
    assert (PACKAGING / "debian/changelog").read_text().startswith(f"neuropulse ({version}) ")


@pytest.mark.slow
def test_the_example_builds_against_the_installed_library(tmp_path, day):
    shell("cmake", "--install", PROGRAM.parent, "--prefix", tmp_path / "prefix")
    shell(
        "cmake", "-S", ROOT / "examples", "-B", tmp_path, f"-DCMAKE_PREFIX_PATH={tmp_path}/prefix"
    )
    shell("cmake", "--build", tmp_path)
    assert "scan 192.0.2.66: " in shell(tmp_path / "list_incidents", day)


@pytest.mark.slow
def test_the_deb_installs_in_a_fresh_debian_and_detects_a_scan(as_root, tmp_path):
    root = tmp_path / "debian"
    shell("debootstrap", "--variant=minbase", "bookworm", root)
    shell(ROOT / "dev", "deb", root / "srv")
    (package,) = (root / "srv").glob("*.deb")

    def inside(command):
        return shell("chroot", root, "sh", "-ec", command)

    try:
        inside(f"apt-get update; apt-get install -y /srv/{package.name}")
        inside("zgrep -q ^neuropulse /usr/share/doc/neuropulse/changelog.gz")
        inside("cd /tmp; neuropulse simulate traffic -o conn.log --seed 2")
        assert re.search(r"scan +10\.36\.0\.15", inside("neuropulse detect /tmp/conn.log"))
        assert "/var/log/neuropulse/*.json" in inside("logrotate --debug /etc/logrotate.conf")
        assert (
            shell(
                "systemd-analyze",
                "verify",
                f"--root={root}",
                "--man=no",
                "--recursive-errors=no",
                "neuropulse.service",
            )
            == ""
        )
        unit = root / "lib/systemd/system/neuropulse.service"
        shell("systemd-analyze", "security", "--offline=yes", "--threshold=25", unit)

        # As the unit runs it, but on a log.
        inside("install -d -o neuropulse /var/log/neuropulse /var/lib/neuropulse/state")
        command = re.search("ExecStart=(.*)", unit.read_text())[1].split()
        command += ["--follow", "/tmp/conn.log", "--metrics", "0"]
        chroot = [shutil.which("chroot"), "--userspec=neuropulse:neuropulse", root]
        environment = {"STATE_DIRECTORY": "/var/lib/neuropulse/state"}
        with subprocess.Popen([*chroot, *command], env=environment) as service:
            try:
                output = root / "var/log/neuropulse/eve.json"
                wait_for(lambda: ("scan", "10.36.0.15") in named(read_events(output)))
            finally:
                service.terminate()
        assert service.returncode == 0
        enabled = root / "etc/systemd/system/multi-user.target.wants/neuropulse.service"
        shell("systemctl", f"--root={root}", "enable", "neuropulse")
        inside("apt-get remove -y neuropulse")
        assert enabled.is_symlink()
        inside("dpkg --purge neuropulse")
        assert not enabled.is_symlink()
        assert not any((root / f"{top}/neuropulse").exists() for top in ("etc", "var/log"))
    finally:
        shutil.rmtree(root)
