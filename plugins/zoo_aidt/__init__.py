"""AiDT (Olander et al. 2021): small networks that correct ADT from its own analysis."""

from dataclasses import dataclass
from typing import Literal

import zoo
from zoo import Count, Positive, param


@dataclass
class InputsParams:
    """Those of AiDT's 26 inputs that the Dvorak analysis among its features can give."""

    scene: Literal["all", "eye", "cdo", "band", "shear"] = param("all", "one scene's own inputs")


@dataclass
class SceneGroupParams:
    """The column scene_group (eye, cdo, band or shear), to route by."""


@dataclass
class SignsParams:
    """The Dvorak analysis among its features, in forms that `history` can average."""

    gives = "columns"


@dataclass
class MicrowaveScoreParams:
    """ADT's microwave eye score, and the column microwave (scored or none) to route by."""

    gives = "columns"

    lowest: float = param(0.0, "a lower score counts as this")


@dataclass
class TendenciesParams:
    """From ADT's records: trends, past eyes, and the hours since an eye, shear or a new score."""

    gives = "columns"


@dataclass
class LeadParams:
    """Moves each estimate away from its recent mean, so that it keeps up with rapid change."""

    share: zoo.Share = param(0.1, "of its difference from that mean")
    hours: Positive = param(24.0, "the time scale of that exponential mean")


@dataclass
class AidtParams(zoo.Training):
    """AiDT's network: a regression, or a distribution over 32 bins of 5 kt."""

    takes = "columns"

    epochs: Count = 250
    batch_size: Count = 150
    learning_rate: Positive = 1e-3
    optimiser: Literal["adamw", "sgd", "rmsprop"] = "rmsprop"
    schedule: Literal["cosine", "constant"] = "constant"
    loss: Literal["mse", "huber", "gaussian"] = "mse"
    label_scale: Literal["standard", "minmax", "none"] = "none"
    hidden: list[Count] = param([32], "units in each hidden layer")
    labels: Literal["wind", "single", "single-weighted", "262", "gaussian"] = param(
        "wind", "wind is the regression; the others are categorical, and also give three_bin_kt"
    )


@zoo.hookimpl
def register_components(register: zoo.Register) -> None:
    register.features("aidt-inputs", "zoo_aidt.inputs:Inputs", InputsParams)
    register.features("scene-group", "zoo_aidt.inputs:SceneGroup", SceneGroupParams)
    register.features("dvorak-signs", "zoo_aidt.signs:Signs", SignsParams)
    register.features("microwave-score", "zoo_aidt.signs:MicrowaveScore", MicrowaveScoreParams)
    register.features("adt-tendencies", "zoo_aidt.tendencies:Tendencies", TendenciesParams)
    register.smoother("lead", "zoo_aidt.lead:Lead", LeadParams)
    register.estimator("aidt-network", "zoo_aidt.network:Aidt", AidtParams)
    register.comparison("bootstrap of Olander et al", "zoo_aidt.significance:Bootstrap")
