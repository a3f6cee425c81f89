"""AiDT's inputs. The paper states eight; docs/olander2021.md says which we reconstructed."""

import numpy as np
import pandas as pd

import zoo
from zoo_aidt import InputsParams, SceneGroupParams

AS_ANALYSED = [
    "eye_scene",
    "cloud_scene",
    "cw_temp_c",
    "cw_radius_km",
    "eye_fft",
    "cloud_fft",
    "raw_t",
    "adjusted_raw_t",
    "final_t",
    "ci",
    "centre_temp_c",
    "cloud_temp_c",
    "eye_std_k",
    "symmetry_k",
    "band_step",
    "vza",
    "et_flag",
    "st_flag",
]
OWN_INPUTS = {
    "eye": ["eye_scene", "eye_size"],
    "cdo": ["cloud_scene", "cdo_size_km"],
    "band": ["band_step", "band_points"],
    "shear": ["shear_distance_km"],
}
MEAN_CDO_KM = 170
SHEAR_T, SHEAR_KM = (1.5, 2.0, 2.25, 2.5, 3.0, 3.5), (140, 110, 80, 50, 35, 0)


def scene_groups(analysis: pd.DataFrame) -> zoo.Array:
    if "cloud_scene" not in analysis:
        raise zoo.ZooError("list 'dvorak' among its features")
    cloud = analysis["cloud_scene"]
    return np.select(
        [analysis["eye_scene"] < 3, cloud < 3, cloud == 3, cloud == 4], list(OWN_INPUTS), ""
    )


class SceneGroup(SceneGroupParams):
    def compute(self, data: zoo.Dataset, inputs: zoo.Features) -> pd.DataFrame:
        return pd.DataFrame({"scene_group": scene_groups(inputs.columns)})


class Inputs(InputsParams):
    def compute(self, data: zoo.Dataset, inputs: zoo.Features) -> pd.DataFrame:
        analysis, group = inputs.columns, scene_groups(inputs.columns)
        table = analysis[[name for name in AS_ANALYSED if name in analysis]].astype(float)
        table.loc[group == "eye", "cloud_scene"] = 0  # a listing does not give it
        lon, raw_t = np.radians(data.column("lon")), analysis["raw_t"].to_numpy(float)
        table = table.assign(
            sin_lon=np.sin(lon), cos_lon=np.cos(lon), abs_lat=np.abs(data.column("lat"))
        )
        # A listing has no sizes. They are recovered from the RMW and raw T that they gave.
        missing = pd.Series(np.nan, analysis.index)
        eye_km = (analysis.get("rmw_km", missing) - 2.8068) / 0.8361
        shear_km = analysis.get("shear_distance_km", np.interp(raw_t, SHEAR_T, SHEAR_KM))
        points = analysis.get("band_points", np.round(9 + 10 * (raw_t - 2)).clip(7, 25))
        table["eye_size"] = np.where((group == "eye") & (eye_km > 0), 2 / eye_km.clip(lower=2), 0)
        table["shear_distance_km"] = np.where(
            group == "shear", np.minimum(shear_km, SHEAR_KM[0]), 0
        )
        table["band_points"] = np.where(group == "band", points, 0)
        table["mw_score"] = analysis.get("mw_score", missing).fillna(0).clip(lower=0)
        if "cdo_radius_km" in analysis:
            table["cdo_size_km"] = np.where(group == "cdo", analysis["cdo_radius_km"], MEAN_CDO_KM)
        others = [
            name
            for scene, names in OWN_INPUTS.items()
            if self.scene not in (scene, "all")
            for name in names
        ]
        return table.drop(columns=others, errors="ignore")
