"""The built wheel, outside plugins and the manual's examples, used as a stranger would."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

import zoo
from helpers import ROOT

pytestmark = pytest.mark.xdist_group("install")


@pytest.fixture(scope="module")
def shell(tmp_path_factory):
    """Runs commands in a new environment that has our wheel, and borrows only its dependencies."""
    folder = tmp_path_factory.mktemp("environment")
    venv.create(folder, with_pip=False)
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder],
        cwd=ROOT,
        check=True,
    )
    borrowed = folder / "borrowed"
    borrowed.mkdir()
    for each in Path(sysconfig.get_path("purelib")).iterdir():
        if not re.search("zoo", each.name):
            (borrowed / each.name).symlink_to(each)
    (next(folder.glob("lib/*/site-packages")) / "borrowed.pth").write_text(str(borrowed))
    environment = {"PATH": f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}", "PIP_NO_INDEX": "1"}

    def run(script):
        options = {"env": os.environ | environment, "capture_output": True, "text": True}
        done = subprocess.run(["bash", "-euo", "pipefail", "-c", script], **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    run(f"python -m pip install -q --no-deps {folder}/*.whl")
    return run


def install(shell, package):
    shell(f"python -m pip install -q --no-deps --no-build-isolation {package}")


def test_the_wheel_has_the_registry_the_plugins_and_the_weights(shell):
    assert str(ROOT) not in shell(
        "python -c 'import zoo, zoo_adt; print(zoo.__file__, zoo_adt.__file__)'"
    )
    assert "broken" not in shell("zoo check && zoo plugins")
    assert "D_D_D_linear" in shell("zoo run demo --data simulated --dry-run")
    Path("few.yaml").write_text("simulate: {storms: 1}")
    assert "low_kt" in shell("zoo estimate hurricane few.yaml")


def test_the_example_plugin_installs_and_runs(shell):
    shutil.copytree(ROOT / "examples/cold-cloud", "cold-cloud")
    install(shell, "./cold-cloud")
    printed = shell(
        "cd cold-cloud && python -m pytest -q && zoo run cold-study --data simulated --out out"
    )
    assert re.search(r"cold-line\S* is really better than .*climatology", printed)


def test_every_kind_of_new_plugin_installs_and_passes_its_test(shell):
    kinds = ["estimator", "classifier", "smoother", "features", "reader"]
    for kind in kinds:
        zoo.new_plugin(f"my-{kind}", kind)
    install(shell, "./my-*")
    assert "5 passed" in shell("python -m pytest -q my-*")
    listed = shell("zoo plugins")
    assert all(f"{kind}: my-{kind}" in listed for kind in kinds)


@pytest.mark.parametrize("page", ["strategies", "plugins", "history", "data", "estimating"])
def test_the_manual_s_examples_run(shell, page):
    """Blocks marked `sh` or `python` are run in order; one with a title is saved as that file."""
    blocks = re.findall(
        r"(?ms)^```(\w+)(?: title=(\S+))?\n(.*?)^```", (ROOT / f"docs/{page}.md").read_text()
    )
    ran = 0
    for language, title, body in blocks:
        if title or language == "python":
            Path(title or "example.py").write_text(body)
        if not title and language in ("sh", "python"):
            shell(body if language == "sh" else "python example.py")
            ran += 1
    assert ran
