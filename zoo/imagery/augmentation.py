"""A fixed set of ways to vary a training view, as data."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Variant:
    """One way to vary a training view.

    Attributes:
        degrees: the angle to turn it by.
        flipped: whether to mirror it.
        noise: the spread of Gaussian noise, in the network's units.
        speckled: the share of pixels that are set to -1 or 1.
    """

    degrees: float = 0
    flipped: bool = False
    noise: float = 0
    speckled: float = 0


@dataclass(frozen=True)
class Augmentation:
    """A value of an image network's `augment`. Each training view is one of the variants.

    Example:
        ```python
        zoo.Augmentation("half-turns", (zoo.Variant(), zoo.Variant(degrees=180)))
        ```
    """

    name: str
    variants: tuple[Variant, ...]
