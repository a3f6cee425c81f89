"""The cache survives damage, and pruning while it is in use."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure

import zoo
from helpers import registry, write_picture_data
from zoo.storms import land


def test_a_damaged_land_mask_is_made_again(cold_cache):
    def sahara_and_pacific():
        land._mask.cache_clear()
        return land.is_land(np.array([23.0, 0.0]), np.array([10.0, -140.0])).tolist()

    assert sahara_and_pacific() == [True, False]
    (file,) = cold_cache.glob("land-*.npy")
    whole = file.read_bytes()
    for damaged in (b"", whole[:1000], whole[:1000] + bytes(len(whole) - 1000)):
        file.write_bytes(damaged)
        assert sahara_and_pacific() == [True, False]
        assert file.read_bytes() == whole


def test_damaged_entries_are_listed_and_pruned(cold_cache):
    damage = {
        "fits/a-0/fit.json": b"",
        "fits/b-0/fit.json": b"[]",
        "fits/c-0/state.json": b"{}",
        "fits/.partial-a-0/fit.json": b"\xff",
        "frames/d/origin.txt": b"\xff\xfe",
        "outputs/e.parquet": b"",
    }
    for name, content in damage.items():
        (cold_cache / name).parent.mkdir(parents=True)
        (cold_cache / name).write_bytes(content)
    (cold_cache / "outputs/f.parquet").symlink_to("nowhere")
    assert len(zoo.cache_entries()) == 7
    assert [Path(each["path"]).name for each in zoo.prune_cache(30)] == ["a-0", "b-0", "c-0"]
    assert len(zoo.prune_cache(0)) == 4
    assert zoo.cache_entries() == []


def test_a_damaged_copy_of_a_run_is_fetched_again(table_data, cold_cache):
    run_id = zoo.run("ridge", table_data, registry=registry(), out="out").results["ridge"].run_id
    expected = zoo.estimate(run_id, table_data)["estimate_kt"]
    next(cold_cache.glob("runs/*/model/model.json")).write_text("")
    assert zoo.estimate(run_id, table_data)["estimate_kt"].equals(expected)
    shutil.rmtree(next(cold_cache.glob("runs/*/model/fits")))
    assert zoo.estimate(run_id, table_data)["estimate_kt"].equals(expected)


class Pruning:
    """Empties the cache in the middle of a workflow."""

    def predict(self, x):
        zoo.prune_cache(0)
        return np.full(len(x), 50.0)


def test_pruning_during_a_run_leaves_its_fits_and_takes_the_rest(table_data, cold_cache):
    zoo.run(["ridge", "climatology"], table_data, registry=registry(), out="out")
    zoo.register.estimator("pruning", Pruning)
    done = zoo.run(["pruning", "ridge"], table_data, out="out")
    assert (done.failures, done.fitted) == ({}, [])
    assert [each["what"] for each in zoo.cache_entries() if each["kind"] == "fits"] == ["ridge"]
    zoo.prune_cache(0)
    assert zoo.cache_entries() == []


@pytest.mark.parametrize("is_loaded_before", [False, True])
def test_pruning_during_an_estimate_leaves_its_frames(tmp_path, cold_cache, is_loaded_before):
    folder = write_picture_data(tmp_path / "pictures")
    loaded = zoo.load_data(folder)
    zoo.register.estimator("pruning", Pruning)
    known = registry("models: {model: {use: pruning}}")
    zoo.estimate("model", loaded if is_loaded_before else folder, registry=known)
    assert loaded.frames.stores[0].file.exists()


def test_a_lease_ends_with_its_process(cold_cache):
    script = """
from zoo.storage.cache import cache_folder, cache_lease
with cache_lease():
    (cache_folder() / "outputs").mkdir()
    (cache_folder() / "outputs/in-use.parquet").touch()
    print(flush=True)
    input()
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as process:
        process.stdout.readline()
        assert zoo.prune_cache(0) == []
        process.kill()
    assert len(zoo.prune_cache(0)) == 1


def test_a_repeated_run_draws_nothing_again_unless_it_changed_or_was_damaged(
    table_data, cold_cache, monkeypatch
):
    drawn, savefig = [], Figure.savefig
    monkeypatch.setattr(Figure, "savefig", lambda *a, **k: drawn.append(1) or savefig(*a, **k))

    def charts(trees):
        drawn.clear()
        known = registry(
            f"strategies: {{s: {{use: lightgbm, features: position, trees: {trees}}}}}"
        )
        page = zoo.run("s", table_data, registry=known, out="out").report.read_text()
        return re.findall('src="data:image[^"]+', page), len(drawn)

    first, count = charts(2)
    assert charts(2) == (first, 0)
    assert charts(9)[0] != first
    for file in cold_cache.glob("outputs/*.msgpack"):
        file.write_bytes(file.read_bytes()[:-9] + b"damaged..")
    again, count_again = charts(2)
    assert len(again) == len(first) and count_again == count > 0
