"""Parameters that all networks share."""

from dataclasses import dataclass
from typing import Literal

from zoo.base.parameters import Count, NonNegative, Positive, Share, param


@dataclass
class Training:
    epochs: Count = param(20, "passes over the training rows")
    batch_size: Count = param(64, "rows in a step; lower it if memory runs out")
    learning_rate: Positive = param(3e-3, "the peak learning rate")
    weight_decay: NonNegative = param(0.05, "applies to AdamW and Muon")
    optimiser: Literal["adamw", "muon", "sgd", "rmsprop"] = param(
        "adamw", "muon needs about half of AdamW's epochs; SGD has momentum 0.9"
    )
    schedule: Literal["cosine", "constant"] = param("cosine", "cosine includes a warm-up")
    keep: Literal["best", "last"] = param(
        "last",
        "best: the epoch of least validation loss, unless a later stage learns from those storms",
    )
    loss: Literal["mse", "huber", "gaussian"] = param("huber", "gaussian also gives sd_kt")
    label_scale: Literal["standard", "minmax", "none"] = param("standard", "how winds are scaled")
    balance_below_kt: Positive | None = param(
        None, "each epoch, down-sample weaker rows to the number of the others"
    )
    precision: Literal["auto", "float32", "bfloat16"] = param(
        "float32", "of training; auto takes bfloat16 where the hardware gains"
    )
    compile: bool = param(False, "torch.compile the network; pays in long GPU runs")
    refit: bool = param(
        False, "when cross-fitted, save one fit on all the storms in place of the folds' fits"
    )
    store: Literal["float32", "float16"] = param("float32", "float16 halves the saved weights")
    processes: Count = param(1, "train across this many GPUs, through accelerate")
    seed: int = param(0, "added to the run's seed, for ensembles")


@dataclass
class ImageTraining(Training):
    takes = "images"

    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    augment: str = param("rotate", "rotate by any angle, none, or one that a plugin declares")
    shift_km: NonNegative = param(0.0, "spread of random centre errors in training")
    shift_kelvin: NonNegative = param(0.0, "spread of random calibration errors in training")
    degrade: Share = param(
        0.0, "share of training views with coarser pixels, noise, another gain or bad scan lines"
    )
    pixel_scale: Literal["standard", "unit"] = param("standard", "unit maps 175-325 K to [-1, 1]")
    rotations: Count = param(2, "estimate the mean over this many rotations")
    embedding: Count | None = param(None, "also give this many columns of what it has seen")
