"""Our own speed against its limits: python benchmarks/speed.py [loop] [commands] [scale]"""

import shutil
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import psutil
import torch
from common import SHARED, ZOO, fresh_home, heading, process, row, seconds
from PIL import Image

import zoo
from zoo.registry.selection import select
from zoo.tracking import store, writing
from zoo.training.devices import choose_device, uses_bfloat16
from zoo.training.optimisers import optimiser_for

WPAC, NASA, ADT = (SHARED / "data" / name for name in ("wpac", "nasa", "adt"))


def network_and_images(name, data):
    registry = zoo.Registry()
    (node,) = select(registry, [name], {"epochs": 1})
    view = registry.catalogue.get("features", "image").build(node.features[0].params)
    images = view.compute(data, zoo.Features(data.table[[]]))
    return registry.catalogue.get("estimator", node.use).build(node.params), zoo.Features(
        data.table[[]], images
    )


def epoch_seconds(model, x, y):
    """Of the second epoch, so that building the network is left out."""
    ends, model.epochs = [], 2
    model.fit(x, y, zoo.Context(log=lambda *_: ends.append(time.perf_counter())))
    return ends[1] - ends[0]


def loop():
    """The whole training loop against the bare network on one fixed batch, on the best device."""
    device, data = choose_device(), zoo.load_data(WPAC)
    heading(f"Images a second on {device}", "Bare network", "Whole loop", "Share")
    for name, rows in (("dcnn", 6400), ("vit", 1920), ("best-frame", 1920)):
        model, x = network_and_images(name, data.take(np.arange(rows)))
        whole = rows / epoch_seconds(model, x, data.winds[:rows])
        network = model.network(1, model.outputs()).to(device, memory_format=torch.channels_last)
        batch = model.inputs(x, device).batch(torch.arange(model.batch_size, device=device), None)
        optimiser = optimiser_for(network, model, uses_bfloat16("auto", device))

        def bare(network=network, batch=batch, optimiser=optimiser):
            for _ in range(15):
                with torch.autocast(device.type, torch.bfloat16, uses_bfloat16("auto", device)):
                    loss = (network(batch).float() - 1).square().mean()
                optimiser.zero_grad()
                loss.backward()
                optimiser.step()
            loss.item()

        limit = 15 * len(batch) / seconds(bare, 3)
        row(name, limit, whole, whole / limit)


def decode(files):
    for file in files:
        np.asarray(Image.open(file).convert("L"))


def commands():
    torch_seconds = seconds(lambda: process(sys.executable, "-c", "import torch"), 5)
    heading("Whole process", "Seconds", "Against `import torch`")
    row("`import torch`", torch_seconds, 1.0)
    with fresh_home() as home:
        (storm := home / "storm").mkdir()
        (storm / "test").symlink_to(NASA / "test")
        pd.read_csv(NASA / "test_set_features.csv").head(50).to_csv(
            storm / "test_set_features.csv", index=False
        )
        deck = SHARED / "samples/adt"
        cases = {
            "zoo --help": ["--help"],
            "zoo list": ["list"],
            "zoo check": ["check"],
            "zoo estimate hurricane, 50 new frames": ["estimate", "hurricane", storm],
            "zoo estimate aidt-nhc, a listing": [
                "estimate",
                "aidt-nhc",
                deck / "otis_2023_18E-list.txt",
            ],
            "zoo score, an f-deck": [
                "score",
                deck / "fal132023.dat",
                "--track",
                deck / "bal132023.dat",
            ],
        }
        for label, arguments in cases.items():

            def cold(arguments=arguments):
                shutil.rmtree(home / "cache/frames", ignore_errors=True)
                process(*ZOO, *arguments)

            row(f"`{label}`", taken := seconds(cold, 4), taken / torch_seconds)
    heading("Python call", "Seconds", "Decoding alone", "Ratio")
    for folder in (WPAC, NASA):
        chunks = np.array_split(sorted(folder.rglob("*.jpg")), 200)
        with fresh_home(), ThreadPoolExecutor(psutil.cpu_count()) as pool:
            alone = seconds(lambda: list(pool.map(decode, chunks)), 2)
            taken = seconds(lambda: zoo.load_data(folder))
            row(f"prepare {folder.name}", taken, alone, taken / alone)
    jma = zoo.Registry().catalogue.get("reader", "jma").build()
    row(
        "parse JMA's bst_all.txt",
        seconds(lambda: jma.read([SHARED / "samples/tracks/jma/bst_all.txt"])),
        "",
        "",
    )
    data = zoo.load_data(WPAC)
    row(
        f"Dvorak analysis of {len(data):,} frames",
        seconds(lambda: zoo.estimate("adt", data), 2),
        "",
        "",
    )


def scale():
    """Large inputs. The archive is as long as Tong's, on a coarser grid so that it takes 7 GB."""
    heading("Simulated frames", "Prepare (s)", "DCNN epoch (s)", "Private memory (MB)")
    for storms in (154, 1540):
        with fresh_home() as home:
            text = f"simulate: {{storms: {storms}, step_hours: 1}}\n"
            text += "grid: {pixels: 128, km_per_pixel: 8}"
            (home / "dataset.yaml").write_text(text)
            row(
                *(
                    float(cell) if "." in cell else cell
                    for cell in process(sys.executable, __file__, "_epoch", home).split()
                )
            )
    heading("ADT rows", "Read (s)", "`aidt-nhc` (s)", "Write CSV (s)")
    records = pd.read_csv(ADT / "records.csv")
    for copies in (1, 12):
        with fresh_home() as home:
            pd.concat(
                records.assign(storm_id=records["storm_id"] + f"-{n}") for n in range(copies)
            ).to_csv(home / "r.csv", index=False)
            made = {}
            times = [
                seconds(lambda: made.update(data=zoo.load_data(home / "r.csv"))),
                seconds(lambda: made.update(table=zoo.estimate("aidt-nhc", made["data"]))),
                seconds(lambda: zoo.write_estimates(made["table"])),
            ]
            row(f"{len(made['data']):,}", *times)
    heading("MLflow runs", "`zoo runs` (s)", "`zoo runs --limit 0` (s)")
    with fresh_home(), store.client() as opened:
        for total, more in ((100, 100), (1000, 900)):
            for number in range(more):
                run = writing.create_run(opened, store.STRATEGIES, f"run{number}", {}, time.time())
                params = {f"p{n}": n for n in range(40)}
                score = writing.Point("test_rmse", number, 0, time.time())
                writing.write(opened, run.info.run_id, params=params, points=[score])
                opened.set_terminated(run.info.run_id)
            row(
                total,
                *(
                    seconds(lambda e=extra: process(*ZOO, "runs", *e))
                    for extra in ([], ["--limit", "0"])
                ),
            )


def _epoch(folder):
    start = time.perf_counter()
    data = zoo.load_data(folder)
    prepared = time.perf_counter() - start
    model, x = network_and_images("dcnn", data)
    epoch = seconds(lambda: model.fit(x, data.winds, zoo.Context()))
    memory = psutil.Process().memory_info()
    print(len(data), prepared, epoch, round((memory.rss - memory.shared) / 1e6))


if sys.argv[1:2] == ["_epoch"]:
    _epoch(sys.argv[2])
else:
    for part in sys.argv[1:] or ["loop", "commands", "scale"]:
        {"loop": loop, "commands": commands, "scale": scale}[part]()
