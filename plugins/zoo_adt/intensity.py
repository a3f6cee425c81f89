"""Reads wind and pressure off the CI number."""

from typing import Any

import numpy as np
import pandas as pd

import zoo
from zoo import Array
from zoo_adt import AdtParams
from zoo_adt.relations import TYPICAL_R34_NMI, courtney_knaff
from zoo_adt.start import WARNINGS

# At CI 1.0, 1.5 and so on.
ATLANTIC_HPA = [1014, 1012, 1009, 1005, 1000, 994, 987, 979, 970, 960, 948, 935, 921, 906, 890, 873,
                855]  # fmt: skip
PACIFIC_HPA = [1005, 1003, 1000, 997, 991, 984, 976, 966, 954, 941, 927, 914, 898, 879, 858, 835,
               810]  # fmt: skip
KOBA_HPA = [1005, 1002, 998, 993, 987, 981, 973, 965, 956, 947, 937, 926, 914, 901, 888]


class Adt(AdtParams):
    def predict(self, x: zoo.Features) -> pd.DataFrame:
        minutes, ci = (
            x.standard.averaging_minutes or 1,
            x.matrix(["ci"])[:, 0].astype(float).round(1),
        )
        if minutes not in (1, 10):
            raise zoo.ZooError(
                f"there is a table for 1- and 10-minute winds, but none for {minutes}"
            )

        is_pacific = x.columns["pacific"] > 0

        def read(values: Any) -> Array:
            return np.asarray(np.interp(ci, zoo.wind.CI_NUMBERS[: len(values)], values))

        if minutes == 10:
            wind, pressure = read(zoo.wind.KOBA_KT), read(KOBA_HPA)
        elif "environment_hpa" in x.columns:  # from the source `surroundings`
            wind = read(zoo.wind.DVORAK_KT)
            lat, environment = x.matrix(["latitude", "environment_hpa"]).astype(float).T
            pressure = courtney_knaff(wind, lat, TYPICAL_R34_NMI, environment)
        else:
            wind = read(zoo.wind.DVORAK_KT)
            pressure = np.where(is_pacific, read(PACIFIC_HPA), read(ATLANTIC_HPA))
        shown = [
            "ci",
            "final_t",
            "adjusted_raw_t",
            "raw_t",
            "scene",
            "centre_temp_c",
            "cloud_temp_c",
            "rule_8",
            "rule_9",
        ]
        table = x.columns[[name for name in shown if name in x.columns]].assign(
            mslp_hpa=pressure,
            tables=np.where(is_pacific, "West Pacific", "Atlantic"),
            estimate_kt=wind,
        )
        if "start" in x.columns:
            table["warning"] = x.columns["start"].map(WARNINGS).fillna("")
        return table
