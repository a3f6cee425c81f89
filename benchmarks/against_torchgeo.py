"""Both side by side, on the NASA corpus. Needs: pip install torchgeo==0.8.1 requests

With ONEDNN_MAX_CPU_ISA=AVX2, both train in float32, as on a processor without bfloat16.
"""

import json
import os
import sys
import time
from pathlib import Path

import torch
from common import SHARED, ZOO, fresh_home, heading, process, row, seconds

import zoo
from zoo.training.batches import Views

NASA, PEER = SHARED / "data/nasa", [sys.executable, Path(__file__).with_name("torchgeo_peer.py")]


def timed(*command):
    start = time.perf_counter()
    return process(*command), time.perf_counter() - start


printed, peer_seconds = timed(*PEER, "study")
peer_rmse, careful_speed = map(float, printed.split())
heading("From raw files, whole process", "Test RMSE (kt)", "Seconds", "Times quicker")
row("torchgeo, set up carefully", peer_rmse, peer_seconds, 1.0)
precision = ["--set", "precision=float32"] if os.environ.get("ONEDNN_MAX_CPU_ISA") else []
for label, arguments in {
    "`quick`": ["quick"],
    "`quick-net`": ["quick-net", *precision],
    "`quick-net`, 3 epochs": ["quick-net", "--set", "epochs=3", *precision],
}.items():
    with fresh_home():
        printed, ours = timed(*ZOO, "run", *arguments, "--data", NASA, "--json")
    row(label, json.loads(printed)[0]["rmse"], ours, peer_seconds / ours)

loader_speed, plain_speed = map(float, process(*PEER, "speeds").split())
with fresh_home():
    data = zoo.load_data(NASA)
    x = zoo.Features(data.table[[]], zoo.Images(data.frames, data.southern, 112, 680))
    views, random = Views(x.images, zoo.ImageTraining(), torch.device("cpu")), torch.Generator()
    batches = torch.randperm(len(x)).split(64)
    batch_speed = len(x) / seconds(lambda: [views.batch(rows, random) for rows in batches], 2)
    model = zoo.Registry().catalogue.get("estimator", "timm").build({"epochs": 1})
    model.fit(x.take(slice(0, 128)), data.winds[:128], zoo.Context())  # warm up
    our_speed = len(x) // 64 * 64 / seconds(lambda: model.fit(x, data.winds, zoo.Context()))
heading("Images a second", "torchgeo", "Ours", "Ratio")
row("ResNet-18 at 112 px, torchgeo as it comes", plain_speed, our_speed, our_speed / plain_speed)
row("The same, torchgeo set up carefully", careful_speed, our_speed, our_speed / careful_speed)
row(
    "Its loader, against our augmented batches",
    loader_speed,
    batch_speed,
    batch_speed / loader_speed,
)
