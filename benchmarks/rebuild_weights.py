"""Fits the shipped models again and puts them in place: make weights SHARED=../shared"""

import hashlib
import re
import shutil
import sys
from pathlib import Path

import zoo

ROOT, CORPORA = Path(__file__).parents[1], Path(sys.argv[1]) / "data"

for name in sys.argv[2:] or ["hurricane", "aidt-nhc"]:
    card = zoo.show(name)["card"]
    done = zoo.run(card["strategy"], CORPORA / card["corpus"])
    result, target = done.results[card["strategy"]], ROOT / "plugins/zoo_weights" / card["folder"]
    shutil.rmtree(target, ignore_errors=True)
    shutil.copytree(result.folder / "model", target)
    checksum = hashlib.sha256((target / "model.json").read_bytes()).hexdigest()
    registry = ROOT / "registry.yaml"
    registry.write_text(re.sub(card["sha256"], checksum, registry.read_text()))
    print(f"{name} is rebuilt. Put these scores on its card: {result.metrics['test']}")
