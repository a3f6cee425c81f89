"""A picture's channel, as data."""

from dataclasses import dataclass

from zoo.base.errors import ZooError

STORABLE_KELVIN = (1, 570)


@dataclass(frozen=True)
class Channel:
    """A channel of brightness temperatures. Every frame has the infrared window, `ir`.

    Attributes:
        name: what a feature source asks for it by.
        low: the coldest valid kelvin. What lies beyond the range is a fill value or a dead line.
        high: the warmest valid kelvin.
        coarsest_km: the largest usable pixel. Coarser ones blur the eye, so strong storms read
            weak.

    Raises:
        ZooError: if the range is not within 1 to 570 K.

    Example:
        ```python
        microwave = zoo.Channel("h89", 60, 320, coarsest_km=20)
        ```
    """

    name: str
    low: float
    high: float
    coarsest_km: float = 12

    def __post_init__(self) -> None:
        coldest, warmest = STORABLE_KELVIN
        if not coldest <= self.low < self.high <= warmest:
            raise ZooError(
                f"the channel '{self.name}' needs a range within {coldest} to {warmest} kelvin"
            )


WINDOW = Channel("ir", 150, 340)  # which every frame has
