"""A picture's channel, as data."""

from dataclasses import dataclass

from zoo.base.errors import ZooError

STORABLE_KELVIN = (1, 570)


@dataclass(frozen=True)
class Channel:
    """Brightness temperatures, such as `Channel("h89", 60, 320, coarsest_km=20)`."""

    name: str
    low: float  # kelvin; what lies beyond these is a fill value or a dead line
    high: float
    coarsest_km: float = 12  # coarser pixels blur the eye, and strong storms read too weak

    def __post_init__(self) -> None:
        coldest, warmest = STORABLE_KELVIN
        if not coldest <= self.low < self.high <= warmest:
            raise ZooError(
                f"the channel '{self.name}' needs a range within {coldest} to {warmest} kelvin"
            )


WINDOW = Channel("ir", 150, 340)  # which every frame has
