"""The keys of dataset.yaml. Light enough for `zoo check`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from typing import Annotated, Any, Literal

import msgspec

from zoo.base.errors import ZooError, unknown
from zoo.base.parameters import Count, NonNegative, Positive, param, parameters_of
from zoo.base.yaml_files import Located, read_yaml

FILE_NAME = "dataset.yaml"
PIXEL_KM = (0.2, 100)
MOST_SIMULATED_FRAMES = 1_000_000
SIMULATED_LIFE_HOURS = 144  # on average


@dataclass
class Descriptor:
    """Describes a data set. Paths are relative to the file."""

    name: str = param("", "shown in tables; by default the file's or folder's name")
    table: str | None = param(None, "CSV with storm_id and time")
    files: list[str] = param([], "files, folders or other dataset.yaml files to combine")
    km_per_pixel: Positive | None = param(None, "pixel size of the table's pictures")
    centres: Literal["best-track", "typed"] | None = param(
        None, "of the table's pictures; by default best-track if 'wind' or 'tracks' is given"
    )
    calibration: str | None = param(None, "CSV of grey,kelvin or of red,green,blue,kelvin")
    wind: dict[str, Any] = param({}, "agency and averaging_minutes of the labels")
    units: dict[str, str] = param({}, "of the table's columns, such as {wind_kt: m/s}")
    convert: str | None = param(None, "the conversion for sources of another averaging period")
    tracks: list[str] = param([], "best tracks, and any forecasts")
    agency: str | None = param(None, "whose winds to take from a file that has several")
    labels: list[str] = param([], "further columns to withhold from models")
    known_at_the_time: list[str] = param([], "columns that equal a label, yet were known then")
    references: list[str] = param([], "columns with another technique's estimates")
    join: list[str] = param([], "tables or fixes to join by storm and time, never from later")
    join_within_hours: Annotated[float, msgspec.Meta(ge=0, le=10_000)] = param(
        6.0, "how long a joined row serves, once it is known"
    )
    join_known: dict[str, Annotated[float, msgspec.Meta(ge=0, le=10_000)] | str] = param(
        {}, "for each joined file: its delay in hours, or its column of when each row was known"
    )
    min_wind_kt: NonNegative | None = param(None, "weaker rows serve as history only")
    split: dict[str, Any] = param({}, "a column, seasons, folds, or a corpus to test on")
    grid: dict[str, Any] = param({}, "pixels and km_per_pixel to regrid to")
    simulate: dict[str, Any] | None = param(None, "storms and seed of the simulator")
    folder: Path = field(default=Path(), init=False)
    # Those of `files` that are no files, but the names of data sets in a registry.
    named: dict[str, "Descriptor"] = field(default_factory=dict, init=False)

    def path(self, relative: str) -> Path:
        return self.folder / Path(relative.replace("\\", "/")).expanduser()


@dataclass
class _Wind:
    agency: str = ""
    averaging_minutes: Count | None = None


@dataclass
class _Split:
    column: str | None = None
    train: list[int] | None = None
    validation: list[int] | None = None
    test: list[int] | None = None
    folds: Count | None = None
    fold: int | None = None
    corpus: str | None = None


@dataclass
class _Grid:
    pixels: Count = 0
    km_per_pixel: Positive = 0


@dataclass
class _Simulate:
    storms: Count = 0
    seed: int = 0
    step_hours: Annotated[float, msgspec.Meta(gt=0, le=48)] = 0


_SECTIONS = {"wind": _Wind, "split": _Split, "grid": _Grid, "simulate": _Simulate}


def descriptor_at(path: Path) -> Descriptor | None:
    file = path / FILE_NAME if path.is_dir() else path
    is_descriptor = file.suffix.lower() in (".yaml", ".yml") and file.exists()
    return read_descriptor(file) if is_descriptor else None


def read_descriptor(path: Path) -> Descriptor:
    return describe(read_yaml(path), path.parent, str(path))


def describe(content: Mapping[str, Any], folder: Path, place: str) -> Descriptor:
    descriptor = Descriptor(**_checked(Descriptor, content, place))
    descriptor.folder = folder.absolute()
    if descriptor.centres is None:
        descriptor.centres = "best-track" if descriptor.wind or descriptor.tracks else "typed"
    if not (descriptor.table or descriptor.files or descriptor.simulate is not None):
        raise ZooError(f"{place}: a data set needs 'table' or 'files'")
    if strange := [name for name in descriptor.join_known if name not in descriptor.join]:
        raise ZooError(
            f"{place}: join_known: {unknown('joined file', strange[0], descriptor.join)}"
        )
    split = descriptor.split
    ways = [{"column"}, {"folds"}, {"corpus"}, {"train", "validation", "test"}]
    if len([keys for keys in ways if keys & set(split)]) > 1:
        raise ZooError(
            f"{place}: 'split' goes by a column, seasons, folds or a corpus, not by several"
        )
    for km in filter(None, (descriptor.km_per_pixel, descriptor.grid.get("km_per_pixel"))):
        require_pixel_size(km, place)
    if fault := _name_fault(descriptor) or _size_fault(descriptor):
        raise ZooError(f"{place}: {fault}")
    return descriptor


def _name_fault(descriptor: Descriptor) -> str | None:
    name = PureWindowsPath(descriptor.name)  # which knows both kinds of slash
    if descriptor.name and (name.root or ".." in name.parts or not name.name.strip(". ")):
        return (
            f"the name '{descriptor.name}' is a path; it must be able to name a folder of results"
        )
    return None


def require_pixel_size(km: float, place: str = "") -> None:
    said = f"{place}{': ' if place else ''}km_per_pixel is {km:g}"
    if not km > 0:
        raise ZooError(f"{said}, and must be above 0")
    if km < PIXEL_KM[0]:
        raise ZooError(f"{said}, which looks like degrees; that is {111.2 * km:.3g} km")
    if km > PIXEL_KM[1]:
        raise ZooError(f"{said}, which looks like metres; that is {km / 1000:.3g} km")


def _size_fault(descriptor: Descriptor) -> str | None:
    if descriptor.simulate is None:
        return None
    storms, step = descriptor.simulate.get("storms", 36), descriptor.simulate.get("step_hours", 6)
    frames = storms * SIMULATED_LIFE_HOURS / step
    if frames > MOST_SIMULATED_FRAMES:
        return f"that simulates {frames:,.0f} frames, and the limit is {MOST_SIMULATED_FRAMES:,}"
    return None


def _checked(cls: type, content: Mapping[str, Any], place: str) -> dict[str, Any]:
    """The given keys in lower case, with their values checked."""
    parameters, accepted = parameters_of(cls), {}
    for key, value in content.items():
        where = content.places[key] if isinstance(content, Located) else place
        name = key.strip().lower()
        if name not in parameters:
            raise ZooError(f"{where}: {unknown('key', key, parameters)}")
        if name in accepted:
            raise ZooError(f"{where}: duplicate key '{key}'")
        if value is None:
            continue
        if name in _SECTIONS and isinstance(value, Mapping):
            value = _checked(_SECTIONS[name], value, where)
        elif "list[" in str(parameters[name].type) and not isinstance(value, list):
            value = [value]
        elif name == "name":
            value = str(value)
        try:
            accepted[name] = parameters[name].accept(value)
        except ZooError as error:
            raise ZooError(f"{where}: {error}") from error
    return accepted
