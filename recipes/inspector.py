"""Trains the inspector's two networks on training storms."""

import random
from dataclasses import replace

import numpy as np
import safetensors.torch
import torch
import torch.nn.functional as F
from guesses import CentreLoss, Guesses
from inspector_networks import CentreNetwork, SoundnessNetwork
from lessons import UNKNOWN, Lessons
from torch import nn

import zoo
from zoo.dataset.splits import assign_splits
from zoo.training.devices import choose_device
from zoo.training.exporting import export
from zoo.training.trainer import Examples, Trainer
from zoo_inspector.cells import PIXELS

SHARED_SETTINGS = zoo.Training(precision="auto", store="float16")
CENTRE_ROUNDS = [replace(SHARED_SETTINGS, epochs=50, batch_size=64, learning_rate=6e-3)]
SOUNDNESS_ROUNDS = [
    replace(SHARED_SETTINGS, epochs=8, batch_size=48, learning_rate=4e-3),
    replace(SHARED_SETTINGS, epochs=4, batch_size=48, learning_rate=2.5e-3, seed=1),
]


class Marked(nn.Module):
    """Returns each view's loss, since its right answers are drawn along with it."""

    def __init__(self, network):
        super().__init__()
        self.network, self.misplaced = network, CentreLoss()


class MarkedCentre(Marked):
    def forward(self, lesson):
        views, centres = lesson
        return self.misplaced(self.network(views), centres)


class MarkedSoundness(Marked):
    def forward(self, lesson):
        views, causes, centres = lesson
        likelihood, scores = self.network(views)
        misjudged = F.cross_entropy(scores, causes, ignore_index=UNKNOWN, reduction="none")
        return self.misplaced(likelihood, centres) + misjudged


def training_frames(source):
    data = assign_splits(zoo.load_data(source))
    data = data.take(np.flatnonzero(data.in_split("train") & (data.table["reason"] == "")))
    kelvin = data.frames.kelvin()
    kelvin[data.southern] = kelvin[data.southern, ::-1]
    return kelvin


def train(marked, batches, rounds, file):
    for settings in rounds:
        trainer = Trainer(settings, zoo.Context(file.stem), choose_device(), lambda loss, _: loss)
        weights = trainer.train(marked, Examples(batches, batches.order), None)
    own = {name: weights[f"network.{name}"].contiguous() for name in marked.network.state_dict()}
    file.write_bytes(safetensors.torch.save(own))


def rebuild(corpora, folder):
    parts = [training_frames(each) for each in (corpora / "wpac", corpora / "nasa", "simulated")]
    frames, sizes, device = np.concatenate(parts), [len(each) for each in parts], choose_device()
    random.seed(0)
    torch.manual_seed(0)
    # nasa's frames are hourly and much alike, so they are drawn less often than wpac's.
    guesses = Guesses(frames, np.repeat([3, 1, 1], sizes), device)
    train(MarkedCentre(CentreNetwork()), guesses, CENTRE_ROUNDS, folder / "centre.safetensors")
    wide = training_frames(corpora / "wpac-wide")
    lessons = Lessons(frames, np.repeat([3, 2, 1], sizes), wide, device)
    marked = MarkedSoundness(SoundnessNetwork())
    train(marked, lessons, SOUNDNESS_ROUNDS, folder / "soundness.safetensors")
    export_graphs(folder)


def export_graphs(folder):
    def centre(network, kelvin):
        return {"likelihood": network(kelvin)}

    def soundness(network, kelvin):
        return dict(zip(("likelihood", "scores"), network(kelvin), strict=True))

    for network, work, pixels in (
        (CentreNetwork(), centre, PIXELS // 2),
        (SoundnessNetwork(), soundness, PIXELS),
    ):
        example = {"kelvin": torch.full((3, 1, pixels, pixels), 250.0)}
        graph = export(network.eval(), work, example, {"kelvin": {0: "frame"}})
        (folder / f"{work.__name__}.onnx").write_bytes(graph)
