"""Tells from a file's own description whether an image is of the infrared window."""

import re

WINDOW_MICRONS = (9.9, 12.8)  # older windows reach 12.5
MICRONS = re.compile(
    r"(?i)(?<![\d.])(\d+(?:\.\d+)?)(?: ?(?:-|to) ?(\d+(?:\.\d+)?))?[\s-]*(?:[uµμ]m\b|micro[nm])"
)
# Each other band: the wavelength at which it ends, and its names.
BANDS = {
    "visible light": (0.8, r"visible|reflectance|albedo|\bvis\b"),
    "near infrared": (3.0, r"near[ -]?(infrared|ir\b)"),
    "shortwave infrared": (5.0, r"short[ -]?wave|mid[ -]?wave|\b[sm]wir\b"),
    "water vapour": (7.8, r"water[ -]?vapou?r|\bwv\b"),
}
# An instrument's or an archive's title may list the window among others.
WITH_WINDOW = re.compile(r"(?i)(?<!shortwave )window|visible\W+(and )?(infrared|ir\b)")


def stated(description: str) -> list[float]:
    """Its wavelengths in microns; of a range, the middle."""
    return [(float(low) + float(high or low)) / 2 for low, high in MICRONS.findall(description)]


def names_a_band(description: str) -> bool:
    return bool(stated(description) or other_band(description))


def other_band(description: str) -> str:
    """The band in words if it is not the window; '' if it is, or might be. Numbers decide first."""
    shortest, longest = WINDOW_MICRONS
    if microns := stated(description):
        if any(shortest <= each <= longest for each in microns):
            return ""
        names = [name for name, (end, _) in BANDS.items() if microns[0] < end]
        return " ".join([f"{microns[0]:.2g} µm", *names[:1]])
    words = description.replace("_", " ")
    named = [name for name, (_, pattern) in BANDS.items() if re.search(pattern, words, re.I)]
    return named[0] if named and not WITH_WINDOW.search(words) else ""


def not_the_window(band: str, what: str = "the picture") -> str:
    return f"wrong channel: {what} is {band}, and the 11-micron window is needed"
