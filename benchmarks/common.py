"""What the benchmarks share. Each prints Markdown, and takes the folder of the real corpora."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

os.environ.setdefault("GOMP_SPINCOUNT", "3000")  # as the command sets it

SHARED = Path(os.environ.get("SHARED", Path(__file__).parents[2] / "shared"))
ZOO = [sys.executable, "-m", "zoo"]


@contextmanager
def fresh_home():
    """Nothing cached, and nothing left in the user's history."""
    before = os.environ.get("ZOO_HOME")
    with tempfile.TemporaryDirectory() as folder:
        os.environ["ZOO_HOME"] = folder
        yield Path(folder)
    os.environ.pop("ZOO_HOME") if before is None else os.environ.update(ZOO_HOME=before)


def seconds(work, repeats=1):
    """The quickest of several calls."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def process(*command):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout


def heading(*names):
    print()
    row(*names)
    row(*["---"] * len(names))


def row(*cells):
    print(
        "|",
        " | ".join(f"{c:,.2f}" if isinstance(c, float) else str(c) for c in cells),
        "|",
        flush=True,
    )
