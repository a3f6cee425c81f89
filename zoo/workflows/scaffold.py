"""Starts a plugin package that installs, registers a working component and passes its test."""

import re
from pathlib import Path

from zoo.base.errors import ZooError, unknown
from zoo.base.files import atomic
from zoo.registry import Registry

TEMPLATES = Path(__file__).with_name("templates")
OTHER_NAMES = {"feature-source": "features", "feature_source": "features", "feature": "features"}

PYPROJECT = """\
[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"

[project]
name = "{name}"
version = "0.1.0"
dependencies = ["cyclone-zoo"]

[project.entry-points.cyclone_zoo]
{name} = "{module}"

[tool.hatch.build.targets.wheel]
packages = ["{module}"]

[tool.pytest.ini_options]
pythonpath = ["."]
"""
HOOK = """

@zoo.hookimpl
def register_components(register):
    register.{kind}("{name}", {cls})
"""
TEST = """\
import zoo.testing

from {module} import {cls}


def test_contract():
    zoo.testing.check_{kind}({cls})
"""
READER_TEST = """\
import numpy as np
import zoo.testing

from {module} import {cls}


def test_contract(tmp_path):
    sample = tmp_path / "AL012020_2020051618.npy"
    np.save(sample, np.linspace(200, 300, 90_000).reshape(300, 300))
    zoo.testing.check_reader({cls}, [sample])
"""


def new_plugin(name: str, kind: str = "estimator", parent: str | Path = ".") -> Path:
    """Writes a package with a working component, its entry point and a test.

    Args:
        name: the component's, and the new folder's.
        kind: estimator, classifier, smoother, features or reader.
        parent: where to make the folder.

    Returns:
        The folder.

    Raises:
        ZooError: for an unknown kind, a name that is invalid or taken, or a folder that exists.

    Example:
        ```python
        print(zoo.new_plugin("eye-size", kind="features"))  # eye-size
        ```
    """
    kind, kinds = (
        OTHER_NAMES.get(kind, kind),
        [file.name.split(".")[0] for file in TEMPLATES.glob("*.txt")],
    )
    if kind not in kinds:
        raise ZooError(unknown("kind", kind, kinds))
    if not re.fullmatch(r"[A-Za-z]([\w-]*[A-Za-z0-9])?", name, re.ASCII):
        raise ZooError(
            f"'{name}': a plugin's name starts with a letter, and has letters, digits, '-' and '_'"
        )
    if (kind, name) in Registry().catalogue.components:
        raise ZooError(f"there is already a {kind} called '{name}'")
    folder = Path(parent) / name
    module = name.lower().replace("-", "_") + "_plugin"  # so that it shadows no other module
    words = {
        "name": name,
        "kind": kind,
        "module": module,
        "cls": re.sub(r"[-_]", "", name.title()) + kind.title(),
    }
    source = (TEMPLATES / f"{kind}.py.txt").read_text().replace("Component", words["cls"])
    files = {
        "pyproject.toml": PYPROJECT.format(**words),
        f"{module}/__init__.py": source + HOOK.format(**words),
        f"tests/test_{module}.py": (READER_TEST if kind == "reader" else TEST).format(**words),
    }
    with atomic(folder) as draft:
        for path, content in files.items():
            (draft / path).parent.mkdir(parents=True, exist_ok=True)
            (draft / path).write_text(content)
        if folder.exists() or folder.is_symlink():
            raise ZooError(f"{folder} already exists")
    return folder
