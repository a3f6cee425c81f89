"""The published relations as components, over any strategy's estimates."""

from abc import ABC, abstractmethod

import numpy as np
import pandas as pd

import zoo
from zoo import Array
from zoo_adt import (
    ChavasKnaffParams,
    CourtneyKnaffParams,
    KaplanDemariaParams,
    WilloughbyParams,
    relations,
)

WIND, R34 = "estimate_kt", "r34_nmi"
LANDFALL_WIND_HOURS = 12  # an older estimate says too little about the wind at landfall
NO_LANDFALL = (
    "no inland decay: no position from 'surroundings', or no estimate just before landfall"
)


class Relation(ABC):
    """Works out one target, and hands on the others from the strategies among its features."""

    target: str

    @abstractmethod
    def relate(self, x: zoo.Features, wind: Array) -> Array: ...

    def predict(self, x: zoo.Features) -> pd.DataFrame:
        _require_one_minute(x)
        if x.target.name == self.target:
            values = self.relate(x, _estimates(x, WIND))
        else:
            values = _estimates(x, x.target.estimate)
        return pd.DataFrame({x.target.estimate: values})


class CourtneyKnaff(CourtneyKnaffParams, Relation):
    target = "pressure"

    def relate(self, x: zoo.Features, wind: Array) -> Array:
        r34 = np.full(len(x), float(relations.TYPICAL_R34_NMI))
        if _columns_of(x, R34):
            own = _gale_radius(x, wind)
            r34 = np.where(np.isnan(own), r34, own)
        lat, environment = _surrounding(x, "latitude"), _surrounding(x, "environment_hpa")
        return relations.courtney_knaff(wind, lat, r34, environment)


class ChavasKnaff(ChavasKnaffParams, Relation):
    target = "rmw"

    def relate(self, x: zoo.Features, wind: Array) -> Array:
        lat, r34 = _surrounding(x, "latitude"), _gale_radius(x, wind)
        rmw, has_gales = relations.willoughby(wind, lat), r34 > 0
        rmw[has_gales] = relations.chavas_knaff(wind[has_gales], lat[has_gales], r34[has_gales])
        return rmw


class Willoughby(WilloughbyParams, Relation):
    target = "rmw"

    def relate(self, x: zoo.Features, wind: Array) -> Array:
        return relations.willoughby(wind, _surrounding(x, "latitude"))


class KaplanDemaria(KaplanDemariaParams):
    def predict(self, x: zoo.Sequences) -> pd.DataFrame:
        if not x.target.is_wind:
            return x.earlier
        _require_one_minute(x)
        inland = x.columns.reindex(columns=["inland_hours"])["inland_hours"].to_numpy(float)
        at_sea = inland == 0
        rows = pd.DataFrame({"wind": x.wind, "hours": x.hours})
        last_at_sea = rows.where(pd.Series(at_sea), axis=0).groupby(x.storm).ffill()
        age_at_landfall = x.hours - inland - last_at_sea["hours"].to_numpy()
        decays = (inland > 0) & (age_at_landfall <= LANDFALL_WIND_HOURS)
        decayed = relations.kaplan_demaria(last_at_sea["wind"].to_numpy(), inland)
        return pd.DataFrame(
            {
                WIND: np.where(decays, decayed, x.wind),
                "warning": np.where(decays | at_sea, "", NO_LANDFALL),
            }
        )


def _require_one_minute(x: zoo.Features) -> None:
    if x.standard.averaging_minutes not in (1, None):
        raise zoo.ZooError(f"this relation holds for 1-minute winds, and these are {x.standard}")


def _columns_of(x: zoo.Features, estimate: str) -> list[str]:
    return [name for name in x.names if name.endswith(f".{estimate}")]


def _estimates(x: zoo.Features, estimate: str) -> Array:
    """From the first strategy among the features that gives them."""
    if not (names := _columns_of(x, estimate)):
        raise zoo.ZooError(f"list a strategy that gives {estimate} among its features")
    return np.array(x.columns[names[0]], float)


def _gale_radius(x: zoo.Features, wind: Array) -> Array:
    return np.where(wind.round() < relations.GALE_KT, 0, _estimates(x, R34))


def _surrounding(x: zoo.Features, name: str) -> Array:
    if name not in x.columns:
        raise zoo.ZooError("list 'surroundings' among its features")
    return np.array(x.columns[name], float)
