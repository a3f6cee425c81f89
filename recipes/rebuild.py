"""Fits what is shipped again and puts it in place: python recipes/rebuild.py SHARED [NAME...]

SHARED holds the corpora under data/, and HURDAT2 under samples/tracks/hurdat2/.
"""

import hashlib
import logging
import re
import shutil
import sys
import tempfile
from pathlib import Path

import inspector
import yaml

import zoo
from zoo.compose.exporting import export_model

ROOT = Path(__file__).parents[1]


def hurricane_corpora(shared, folder):
    """Describes them in `folder`. The first one's wind standard leads."""
    data = shared / "data"
    # HURDAT2 gives nasa's pictures their positions, pressures and radii.
    nasa = {"files": [str(data / "nasa")], "tracks": [str(shared / "samples/tracks/hurdat2")]}
    whole = {"files": [str(data / "wpac-jtwc"), "nasa.yaml", str(data / "wpac")]}
    for name, content in (("nasa", nasa), ("hurricane-corpora", whole)):
        (folder / f"{name}.yaml").write_text(yaml.safe_dump({"name": name, **content}))
    return folder / "hurricane-corpora.yaml"


def ship(name, data):
    card = zoo.show(name)["card"]
    result = zoo.run(card["strategy"], data).results[card["strategy"]]
    install(name, result.folder / "model")
    print(f"{name} is rebuilt. Bring its card up to date from {result.folder}")


def install(name, model):
    """Puts a saved model in place, with its networks' graphs, and pins it."""
    card = zoo.show(name)["card"]
    target = ROOT / "plugins/zoo_weights" / card["folder"]
    with tempfile.TemporaryDirectory() as exported:
        export_model(model, Path(exported), zoo.Registry().catalogue)
        shutil.rmtree(target, ignore_errors=True)
        shutil.copytree(exported, target, copy_function=shutil.copyfile)
    target.chmod(0o755)
    checksum = hashlib.sha256((target / "model.json").read_bytes()).hexdigest()
    registry = ROOT / "registry.yaml"
    registry.write_text(re.sub(card["sha256"], checksum, registry.read_text()))


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    shared, names = (
        Path(sys.argv[1]).resolve(),
        sys.argv[2:] or ["inspector", "hurricane", "aidt-nhc"],
    )
    if strange := set(names) - {"inspector", "hurricane", "aidt-nhc"}:
        sys.exit(f"nothing shipped is called {', '.join(strange)}")
    if "inspector" in names:
        inspector.rebuild(shared / "data", ROOT / "plugins/zoo_inspector")
    if "hurricane" in names:
        with tempfile.TemporaryDirectory() as folder:
            ship("hurricane", hurricane_corpora(shared, Path(folder)))
    if "aidt-nhc" in names:
        ship("aidt-nhc", shared / "data/adt")
