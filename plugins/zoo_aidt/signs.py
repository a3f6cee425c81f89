"""The signs of strength in a Dvorak analysis, in forms that can be averaged over time."""

import numpy as np
import pandas as pd

import zoo
from zoo_aidt import MicrowaveScoreParams, SignsParams
from zoo_aidt.inputs import scene_groups

PINHOLE, LARGE = 1, 2  # eye scenes
EMBEDDED, IRREGULAR = 1, 2  # cloud scenes
WEAKEST_EYE_T = 4
DEEP_CLOUD_C = -50


class Signs(SignsParams):
    def compute(self, data: zoo.Dataset, inputs: zoo.Features) -> pd.DataFrame:
        analysis, group = inputs.columns, scene_groups(inputs.columns)
        raw_t, ci, centre, cloud = inputs.matrix(["raw_t", "ci", "centre_temp_c", "cloud_temp_c"]).T
        has_eye, is_overcast = group == "eye", group == "cdo"
        is_irregular = is_overcast & (analysis["cloud_scene"] == IRREGULAR)
        columns = {
            "scene_eye": has_eye,
            "scene_pinhole": analysis["eye_scene"] == PINHOLE,
            "scene_large_eye": analysis["eye_scene"] == LARGE,
            "scene_overcast": is_overcast & ~is_irregular,
            "scene_embedded": is_overcast & (analysis["cloud_scene"] == EMBEDDED),
            "scene_irregular": is_irregular,
            "scene_band": group == "band",
            "scene_shear": group == "shear",
            "raw_t_wind": np.interp(raw_t, zoo.wind.CI_NUMBERS, zoo.wind.DVORAK_KT),
            "ci_wind": np.interp(ci, zoo.wind.CI_NUMBERS, zoo.wind.DVORAK_KT),
            "centre_temp_c": centre,
            "cloud_temp_c": cloud,
            "deep_cloud": np.maximum(DEEP_CLOUD_C - cloud, 0),
            "eye_strength": np.where(has_eye, raw_t - WEAKEST_EYE_T, 0),
            "eye_contrast": np.where(has_eye, centre - cloud, 0),
        }
        # A row with no analysis, as over land, must add nothing to a mean over time.
        signs = pd.DataFrame(columns, dtype=float).mask(pd.Series(group == ""), axis=0)
        lat, lon = data.column("lat"), data.column("lon")
        is_atlantic = zoo.geography.basin_of(lat, lon) == "AL"
        return signs.assign(abs_lat=np.abs(lat), atlantic=is_atlantic.astype(float))


class MicrowaveScore(MicrowaveScoreParams):
    def compute(self, data: zoo.Dataset, inputs: zoo.Features) -> pd.DataFrame:
        score = data.column("mw_score").clip(min=self.lowest)
        kind = np.where(np.isnan(score), "none", "scored")
        return pd.DataFrame({"mw_score": score, "microwave": kind})
