"""The package as users get it, and the examples in the docs."""

import os
import re
import subprocess
import sys

import pytest

from experiments.program import PROGRAM, ROOT

pytestmark = pytest.mark.heavy


def run_example(page, python, path, folder, **variables):
    """Runs the page's Python blocks as one program, after its lines of `simulate`."""
    text = (ROOT / page).read_text()
    environment = {"PATH": f"{path}:{os.defpath}", **variables}
    for line in re.findall(r"^neuropulse simulate .*", text, re.MULTILINE):
        subprocess.run(line, shell=True, cwd=folder, env=environment, check=True)
    code = "".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL))
    return subprocess.check_output([python, "-c", code], cwd=folder, env=environment, text=True)


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_examples_run(page, tmp_path):
    output = run_example(page, sys.executable, PROGRAM.parent, tmp_path, PYTHONPATH=ROOT / "python")
    assert float(output.split()[0]) > 0.9


@pytest.mark.slow
def test_a_wheel_from_a_git_url_works_outside_the_checkout(tmp_path):
    # With the paths and options of `./dev test`, ccache has most of the objects.
    options = "-DCMAKE_CXX_COMPILER_LAUNCHER=ccache -DNEUROPULSE_WERROR=ON"
    cached = {"TMPDIR": tmp_path, "CCACHE_BASEDIR": tmp_path, "SKBUILD_BUILD_DIR": "build"}
    cached |= {"CXX": "c++", "CMAKE_ARGS": options}
    command = [ROOT / "dev", "wheel", f"git+{ROOT.as_uri()}", tmp_path]
    subprocess.run(command, env=os.environ | cached, check=True)
    (wheel,) = tmp_path.glob("neuropulse-*manylinux*.whl")
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], check=True)
    scripts = tmp_path / "venv" / "bin"
    subprocess.run([scripts / "pip", "install", "--quiet", "--no-compile", wheel], check=True)
    output = run_example("README.md", scripts / "python", scripts, tmp_path)
    assert float(output.split()[0]) > 0.9
    assert "bruteforce" in output

    (tmp_path / "use.py").write_text("import neuropulse\nneuropulse.flows(1)\n")
    mypy = [sys.executable, "-m", "mypy", "--python-executable", scripts / "python", "use.py"]
    checked = subprocess.run(mypy, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert 'Argument 1 to "flows" has incompatible type "int"' in checked.stdout


def test_the_stub_names_what_the_module_has():
    from neuropulse import _core

    stub = (ROOT / "python" / "neuropulse" / "_core.pyi").read_text()
    names = re.findall(r"^(?:def |class )?([A-Za-z]\w*)[(:]", stub, re.MULTILINE)
    assert sorted(names) == [name for name in dir(_core) if not name.startswith("_")]
