"""An ADT 8.2.1-style Dvorak analysis, a reader of ADT listings, and published relations."""

from dataclasses import dataclass
from typing import Annotated

import msgspec

import zoo
from zoo import param


@dataclass
class MeasurementsParams:
    """Dvorak's measurements of each image: temperatures, symmetry, sizes and curvature."""


@dataclass
class DvorakParams:
    """Scene, T-numbers and CI: from `dvorak-measurements`, or as listed in ADT's own records."""

    initial_t: Annotated[float, msgspec.Meta(ge=1, le=8.5)] | None = param(
        None, "the T-number of a record's first image; by default the track's, or that image's own"
    )
    over_land: bool = param(False, "analyse a centre over land as if it were over sea")
    replay: bool = param(
        False, "recompute listed T-numbers and CI from raw T, dropping all microwave revisions"
    )


@dataclass
class EyeParams:
    """Where spiral and ring alignment put the centre. Image sources that list it are recentred."""


@dataclass
class AdtParams:
    """Wind from CI by Dvorak's table and pressure by Courtney-Knaff; for 10 minutes, by Koba's."""


@dataclass
class SurroundingsParams:
    """For the published relations: latitude, the basin's usual pressure, hours since landfall."""

    gives = "columns"


@dataclass
class CourtneyKnaffParams:
    """Pressure from a strategy's wind, and its r34 if it has one (Courtney and Knaff 2009)."""

    takes = "columns"


@dataclass
class ChavasKnaffParams:
    """The radius of maximum wind from a strategy's wind and r34 (Chavas and Knaff 2022)."""

    takes = "columns"


@dataclass
class WilloughbyParams:
    """The usual radius of maximum wind for a strategy's wind (Willoughby et al. 2006)."""

    takes = "columns"


@dataclass
class KaplanDemariaParams:
    """Over land, decays the last wind at sea (Kaplan and DeMaria 1995). Needs `surroundings`."""


SCENES = (
    "The scene is the Dvorak cloud pattern: an eye (EYE; pinhole EYE/P or EYEP; large EYE/L or"
    " EYEL), a uniform or irregular dense overcast (UNIFRM; IRRCDO or RCDO), an embedded centre"
    " (EMBC), a curved band (CRVBND), or sheared cloud (SHEAR)."
)
# The analysis's columns as reasons and warnings call them.
WORDS = {
    "the Dvorak T-number": "adjusted_raw_t ci_wind raw_t_wind rule rapid_weakening",
    "the Dvorak scene type": "eye_scene cloud_scene scene_*",
    "the temperature at the centre": "centre_temp_c",
    "the cloud-top temperature around the centre": "cloud_temp_c sector_mean_temp_c cw_temp_c",
    "the look of the eye": "eye",
    "the size of the core": "rmw_km cw_radius_km cdo",
    "the banding": "band spiral",
    "the coldness of the cloud": "deep_cloud",
    "the symmetry of the cloud": "symmetry_k cloud_fft shear_distance_km",
    "the clarity of the centre": "centre_score",
    "the microwave score": "mw_score",
    "the satellite's viewing angle": "vza",
    "the storm's basin": "pacific atlantic",
    "the storm's position": "latitude sin_lon cos_lon",
}


@zoo.hookimpl
def register_components(register: zoo.Register) -> None:
    register.features("dvorak-measurements", "zoo_adt.sources:Measurements", MeasurementsParams)
    register.features("dvorak", "zoo_adt.sources:Dvorak", DvorakParams)
    register.features("surroundings", "zoo_adt.surroundings:Surroundings", SurroundingsParams)
    register.features("eye", "zoo_adt.centre:Eye", EyeParams)
    register.estimator("adt", "zoo_adt.intensity:Adt", AdtParams)
    register.estimator("courtney-knaff", "zoo_adt.baselines:CourtneyKnaff", CourtneyKnaffParams)
    register.estimator("chavas-knaff", "zoo_adt.baselines:ChavasKnaff", ChavasKnaffParams)
    register.estimator("willoughby", "zoo_adt.baselines:Willoughby", WilloughbyParams)
    register.smoother("kaplan-demaria", "zoo_adt.baselines:KaplanDemaria", KaplanDemariaParams)
    register.reader("adt-listing", "zoo_adt.listing:Listing")
    for name in ("ci", "final_t", "raw_t"):
        register.column(zoo.Column(name, shown=True, about="the Dvorak T-number"))
    for about, names in WORDS.items():
        for name in names.split():
            register.column(zoo.Column(name, about=about))
    register.column(zoo.Column("scene", shown=True, groups=True, codes=SCENES))
    register.column(zoo.Column("tables", shown=True))
    register.column(zoo.Column("*temp_c", missing=(99.5,)))
