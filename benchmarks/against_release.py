"""This code against an earlier one, in turns: python benchmarks/against_release.py CHECKOUT

CHECKOUT is that release's source, as from `git worktree add ../0.1.0 0c89c81`.
"""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import yaml
from common import SHARED, ZOO, fresh_home, heading, process, row

WPAC = SHARED / "data/wpac"
CODES = Path(sys.argv[1]).resolve(), Path(__file__).resolve().parents[1]

# The earlier release has no `Live`: it estimates the storm's prepared frames again.
UPDATE = """
import sys, time, numpy as np, pandas as pd, zoo
data, count = zoo.load_data(sys.argv[1]), int(sys.argv[2])
data = data.take(np.arange(count + 5))
model, times = zoo.load_model("hurricane"), []
if hasattr(zoo, "Live"):
    hours = pd.to_timedelta(np.arange(len(data)), "h")
    data.table["storm_id"], data.table["time"] = "one", data.table["time"][0] + hours
    data.table["lat"], data.table["lon"] = 15 + np.arange(len(data)) / 100, 135.0
    live = zoo.Live(model)
    live.update(data.take(np.arange(count)))
    work = lambda row: live.update(data.take(np.array([row])))
else:
    work = lambda row: zoo.estimate(model, data.take(np.arange(row - 10, row)))
for row in range(count, count + 5):
    start = time.perf_counter()
    work(row)
    times.append(time.perf_counter() - start)
print(min(times))
"""


def with_code(code):
    return {**os.environ, "PYTHONPATH": os.pathsep.join([str(code), str(code / "plugins")])}


def measured(code, home, *arguments):
    """Seconds, and the peak of resident megabytes."""
    command, quiet = list(map(str, [*ZOO, *arguments])), subprocess.DEVNULL
    environment, start = with_code(code) | {"ZOO_HOME": str(home)}, time.perf_counter()
    child = subprocess.Popen(command, env=environment, cwd=home, stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"failed with {code}: {' '.join(command)}")
    return time.perf_counter() - start, usage.ru_maxrss / 1000


def compare(label, folder, arguments, repeats, new_frames=False):
    """The quickest of each code's turns. Each has a home of its own."""
    turns = {code: [] for code in CODES}
    for _ in range(repeats):
        for number, code in enumerate(CODES):
            (home := folder / f"home{number}").mkdir(exist_ok=True)
            if new_frames:
                shutil.rmtree(home / "cache/frames", ignore_errors=True)
            turns[code].append(measured(code, home, *arguments))
    (old, old_memory), (new, new_memory) = (min(each) for each in turns.values())
    row(label, old, new, old / new, f"{old_memory:.0f} and {new_memory:.0f}")


def part_of_wpac(folder, rows):
    folder.mkdir()
    rows.assign(image=str(WPAC) + "/" + rows["image"]).to_csv(folder / "index.csv", index=False)
    described = yaml.safe_load((WPAC / "dataset.yaml").read_text())
    described["calibration"] = str(WPAC / "calibration.csv")
    (folder / "dataset.yaml").write_text(yaml.safe_dump(described))
    return folder


heading("Whole process", "Earlier (s)", "Now (s)", "Times quicker", "Memory (MB)")
with fresh_home() as folder:
    index = pd.read_csv(WPAC / "index.csv", dtype=str)
    season = index[index["time"].str.startswith("2015")]
    storm = season[season["storm_id"] == season["storm_id"].mode()[0]]
    for name, rows, repeats in (("a storm", storm, 5), ("a season", season, 2), ("all", index, 1)):
        data = part_of_wpac(folder / name, rows)
        label = f"`hurricane` on {name}, {len(rows):,} new frames"
        compare(label, folder, ["estimate", "hurricane", data], repeats, new_frames=True)
    compare("a cached `zoo run quick`", folder, ["run", "quick", "--data", WPAC], 4)
    compare("`zoo runs`", folder, ["runs"], 3)

    os.chdir(folder)  # away from this checkout's registry
    heading("One more frame", "Seconds")
    for label, code, count in (
        ("earlier, ten frames again", CODES[0], 10),
        ("`Live`, at frame 10", CODES[1], 10),
        ("`Live`, at frame 1,000", CODES[1], 1000),
    ):
        os.environ |= with_code(code) | {"ZOO_HOME": str(folder / f"home{CODES.index(code)}")}
        row(label, f"{float(process(sys.executable, '-P', '-c', UPDATE, WPAC, count)):.3f}")
