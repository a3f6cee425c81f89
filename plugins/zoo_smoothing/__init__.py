"""Smoothers: those of Tong et al., AiDT's average, a Kalman filter, reanalysis and intervals."""

from dataclasses import dataclass

import zoo
from zoo import Positive, param

REFIT = "when cross-fitted, save one fit on all the storms"


@dataclass
class RecursiveParams:
    """A fit over the smoothed values two steps and one step back, and the new estimate."""

    step_hours: Positive | None = param(None, "by default the training data's cadence")


@dataclass
class AverageParams:
    """The mean over the past hours, weighted by the hours less each estimate's age."""

    hours: Positive = param(3.0, "the window")


@dataclass
class KalmanParams:
    """A Kalman filter over wind and its trend, at any cadence."""

    trend_hours: Positive = param(24.0, "how long a trend lasts")


@dataclass
class ReanalysisParams(KalmanParams):
    """Kalman filters run forwards and backwards. Looks ahead, so not for real time."""


@dataclass
class InlandParams:
    """Well inland, keeps the estimate near that of a model of single pictures."""

    refit: bool = param(False, REFIT)


@dataclass
class IntervalParams:
    """Adds a 90% interval, deciles and each category's chance. `features` help to set its width."""

    bandwidth_kt: Positive = param(15.0, "estimates this close share the shape of their errors")
    widen: Positive = param(1.0, "a margin for seasons and records unlike those it was fitted on")
    refit: bool = param(False, REFIT)


@zoo.hookimpl
def register_components(register: zoo.Register) -> None:
    recursive = {"linear": "Linear", "gb": "Boosting", "rf": "Forest", "mlp": "Perceptron"}
    for name, cls in recursive.items():
        register.smoother(name, f"zoo_smoothing.recursive:{cls}", RecursiveParams)
    register.smoother("average", "zoo_smoothing.average:Average", AverageParams)
    register.smoother("kalman", "zoo_smoothing.kalman:Kalman", KalmanParams)
    register.smoother("reanalysis", "zoo_smoothing.kalman:Reanalysis", ReanalysisParams)
    register.smoother("inland", "zoo_smoothing.inland:Inland", InlandParams)
    register.smoother("interval", "zoo_smoothing.interval:Interval", IntervalParams)
