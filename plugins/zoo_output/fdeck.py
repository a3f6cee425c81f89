"""ATCF f-deck fixes, as objective Dvorak (DVTO) records of 46 fields."""

import re
from typing import Any

import pandas as pd

import zoo

WIDTHS = (2, 2, 12, 3, 4, 10, 1, 5, 6, 5, 1, 3, 1, 4, 1, 4, 3, 4, 4, 4, 4, 4, 1, 1, 1, 1, 1, 3, 3,
          1, 5, 3, 4, 2, 1, 2, 3, 1, 2, 4, 4, 4, 2, 6, 1, 0)  # fmt: skip
SCENES = {"UNIFRM": "CDO", "IRRCDO": "ICDO", "EMBC": "EMBC", "CRVBND": "CBND", "SHEAR": "SHER"}
ATCF_ID = re.compile(r"(AL|EP|CP|WP|IO|SH|SL)(\d\d)\d{4}(?:-\d+)?")  # an invest number may recur
SITE = "ZOO"
LEARNED = "learned"  # starts the comment where the model was trained on that storm
COMMENT_WIDTH = 52
FAIR, POOR = 2, 3  # confidences
THRESHOLDS_KT = (34, 50, 64)
QUADRANTS = ("ne", "se", "sw", "nw")
RULE_FLAGS = {(False, False): "", (True, False): "R8", (False, True): "R9", (True, True): "89"}
# Each field's column, and the factor that makes it a whole number.
NUMBERS = {
    12: ("estimate_kt", 1),
    14: ("mslp_hpa", 1),
    28: ("rmw_nmi", 1),
    34: ("ci", 10),
    36: ("final_t", 10),
    39: ("raw_t", 10),
    40: ("centre_temp_c", 1),
    41: ("cloud_temp_c", 1),
}
ESTIMATES = ("estimate_kt", "mslp_hpa", "rmw_nmi")
CHANGES = {"change_6h_kt": "6h", "change_24h_kt": "24h"}  # the format has no field for these
LOOKS_AHEAD = "looks ahead"  # a warning that readers seek straight after the model's name

Row = dict[str, Any]  # without its missing values
Fields = dict[int, Any]  # by number, from 1


class FDeck:
    suffixes = (".dat",)
    averaging_minutes = 1

    def write(self, estimates: pd.DataFrame) -> bytes:
        """Rows with no estimate are left out."""
        model, lines = estimates.attrs.get("model") or "unnamed", []
        for record in _with_one_minute_winds(estimates).to_dict("records"):
            row = {name: value for name, value in record.items() if pd.notna(value)}
            lines += _lines(row, model)
        return "".join(lines).encode()


def _with_one_minute_winds(estimates: pd.DataFrame) -> pd.DataFrame:
    has_wind = estimates.columns.intersection(["estimate_kt", "wind_1min_kt"]).size > 0
    if not has_wind:
        return estimates
    if "estimate_kt" in estimates and (estimates["averaging_minutes"] == 1).all():
        return estimates
    if "wind_1min_kt" in estimates:
        # The leading standard's pressure and changes do not go with this wind.
        return estimates.drop(columns=list(CHANGES), errors="ignore").assign(
            estimate_kt=estimates["wind_1min_kt"], mslp_hpa=estimates.get("mslp_1min_hpa")
        )
    raise zoo.ZooError(
        "ATCF fixes hold 1-minute winds, and these have another averaging period or none"
        " stated; add --averaging 1, with --convert wmo, traditional or koba"
    )


def _lines(row: Row, model: str) -> list[str]:
    """One for each wind threshold that has a radius, or else just one."""
    radii = [fields for knots in THRESHOLDS_KT if (fields := _radii(row, knots))]
    if not radii and row.keys().isdisjoint(ESTIMATES):
        return []
    fields = _place(row) | _analysis(row)
    fields[6] = _what_is_fixed(row, has_radii=bool(radii))
    fields[46] = _comment(row, model)
    return [_line(fields | own) for own in radii or [{}]]


def _line(fields: Fields) -> str:
    cells = [str(fields.get(number, "")).rjust(width) for number, width in enumerate(WIDTHS, 1)]
    return ", ".join(cells) + "\n"


def _place(row: Row) -> Fields:
    named = ATCF_ID.fullmatch(row["storm_id"]) or ATCF_ID.fullmatch(row.get("alias", ""))
    if not named or not {"lat", "lon"} <= row.keys():
        raise zoo.ZooError(
            f"an ATCF fix needs a position and a basin and number such as AL132023, which"
            f" '{row['storm_id']}' lacks; give a b-deck, HURDAT2 or IBTrACS with --track,"
            " or else --storm and --at"
        )
    return {
        1: named[1],
        2: named[2],
        3: f"{row['time']:%Y%m%d%H%M}",
        8: f"{abs(row['lat']) * 100:.0f}{'S' if row['lat'] < 0 else 'N'}",
        9: f"{abs(row['lon']) * 100:.0f}{'W' if row['lon'] < 0 else 'E'}",
        11: POOR if row.get("centre") in ("forecast", "extrapolated") else FAIR,
    }


def _analysis(row: Row) -> Fields:
    scene = str(row.get("scene", ""))
    fields: Fields = {
        4: 20,
        5: "DVTO",
        31: SITE,
        32: "AUT",
        33: "I",
        42: "EYE" if scene.startswith("EYE") else SCENES.get(scene, ""),
        43: RULE_FLAGS[bool(row.get("rule_8")), bool(row.get("rule_9"))],
    }
    for number, (name, factor) in NUMBERS.items():
        if name in row:
            fields[number] = _whole(row[name] * factor)
    if "estimate_kt" in row:
        fields[13] = _confidence(row)
    if "mslp_hpa" in row:
        fields[15] = FAIR
    if "mslp_hpa" in row and "ci" in row:  # then it is from a Dvorak table
        fields[16] = "DVRK"
    if "ci" in row:
        fields |= {35: FAIR, 37: 3, 38: "L"}
    return fields


def _radii(row: Row, knots: int) -> Fields:
    """By quadrant, or else as a circle. Empty if the storm has no such wind."""
    if zoo.wind.to_whole(row.get("estimate_kt", knots)) < knots:
        return {}
    quadrants: Fields = {}
    for number, quadrant in enumerate(QUADRANTS, 19):
        if (name := f"r{knots}_{quadrant}_nmi") in row:
            quadrants[number] = _whole(row[name])
    if any(quadrants.values()):
        return {17: knots, 18: "NEQ", **quadrants, 27: _confidence(row)}
    if mean := _whole(row.get(f"r{knots}_nmi", 0)):
        return {17: knots, 18: "AAA", 19: mean, 27: _confidence(row)}
    return {}


def _whole(value: float) -> int:
    return int(zoo.wind.to_whole(value))


def _confidence(row: Row) -> int:
    return POOR if row.get("warning") else FAIR


def _what_is_fixed(row: Row, has_radii: bool) -> str:
    fixed = {
        "C": "refined" in str(row.get("centre", "")),
        "I": "estimate_kt" in row,
        "R": has_radii or "rmw_nmi" in row,
        "P": "mslp_hpa" in row,
    }
    return "".join(letter for letter, is_fixed in fixed.items() if is_fixed)


def _comment(row: Row, model: str) -> str:
    """Such as 'hurricane 6h+5kt 24h+30kt', and then as much of the warning as there is room for."""
    warning = row.get("warning", "")
    mark = LOOKS_AHEAD if warning.startswith(LOOKS_AHEAD) else ""
    changes = [f"{span}{_whole(row[name]):+}kt" for name, span in CHANGES.items() if name in row]
    words = [model, mark, *changes, warning.removeprefix(mark).removeprefix("; ")]
    text = re.sub(r"[^\w .;+-]", " ", " ".join(filter(None, words)), flags=re.ASCII).strip()
    if row.get("learned_from"):
        text = f"{LEARNED} {text}".strip()
    elif text.startswith(LEARNED):  # a model's name must not pass for the mark
        text = f"model {text}"
    if len(text) > COMMENT_WIDTH:  # at the end of a word, so that no number is cut
        text = text[: COMMENT_WIDTH + 1].rsplit(" ", 1)[0]
    return text[:COMMENT_WIDTH]
