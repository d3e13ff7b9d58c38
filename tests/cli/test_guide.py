import json
import os
import re
import subprocess

import pytest

from experiments.program import PROGRAM, ROOT


@pytest.mark.heavy
def test_the_commands_of_the_guide_do_what_it_says(tmp_path):
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs" / "guide.md").read_text(), re.DOTALL)
    environment = os.environ | {"PATH": f"{PROGRAM.parent}:{os.environ['PATH']}"}
    subprocess.run(["sh", "-ec", "".join(blocks)], cwd=tmp_path, env=environment, check=True)
    events = map(json.loads, (tmp_path / "eve.json").read_text().splitlines())
    classes = sorted(event["alert"]["metadata"]["class"][0] for event in events)
    assert classes == ["bruteforce", "c2", "flood", "scraping", "tunnel"]
    assert "NeuroPulse Flood" in (tmp_path / "live.json").read_text()
