"""ADT's time rules: rule 8, the final T, CI with rule 9, and rapid weakening."""

import bisect
from dataclasses import dataclass

from zoo_adt.enhancement import clip, truncate
from zoo_adt.scene import NO_EYE, SHEAR, Memory, Scene

# The most that T may differ from the final T of 6, 12, 18 and 24 hours ago.
LIMITS = {"eye": (1.7, 2.7, 3.2, 3.7), "shear": (1.0, 1.7, 2.2, 2.7), "other": (0.7, 1.2, 1.7, 2.2)}
SLACK_HOURS = 0.24
RESTART_HOURS = 24
OFF, FLAGGED, RAPID, EASING = range(4)


@dataclass(slots=True)
class Record:
    scene: Scene
    adjusted_t: float
    final_t: float = 0
    ci: float = 0
    rule_8: bool = False
    rule_9: bool = False
    rapid: int = OFF


class History:
    """One storm's records over sea. Times are in hours."""

    def __init__(self) -> None:
        self.hours: list[float] = []
        self.records: list[Record] = []
        self.peak_t, self.had_eye, self.steady_eye = 0.0, False, False
        self.landfall: float | None = None

    def since(self, now: float, hours: float) -> int:
        """The index of the oldest record within so many hours."""
        return bisect.bisect_left(self.hours, now - hours - 1e-6)

    def pass_over_land(self, now: float) -> None:
        self.landfall = now if self.landfall is None else self.landfall

    def memory(self, now: float) -> Memory:
        last, oldest = self.records[-1], self.since(now, 12)
        is_recent = oldest < len(self.records)
        over_land = 0 if self.landfall is None else now - self.landfall
        t12 = (
            self.records[oldest].final_t
            if is_recent
            else last.final_t - (over_land > 12) * over_land / 24
        )
        return Memory(
            max(t12, 1.0),
            last.scene.cloud,
            had_eye=self.had_eye and is_recent and over_land <= 12,
            strong_eye=last.scene.eye != NO_EYE and self.peak_t > 5 and is_recent,
            weakening=last.rule_9 and last.final_t < 4,
            ci=last.ci,
        )

    def add(self, now: float, scene: Scene, raw_t: float, east_pacific: bool) -> Record:
        adjusted = self.constrained(now, scene, raw_t) if self.records else raw_t
        record = Record(scene, adjusted, rule_8=abs(adjusted - raw_t) > 0.05)
        record.final_t = self.final_t(now, adjusted)
        record.rapid = self.rapid_weakening(now, adjusted, east_pacific)
        record.ci = self.current_intensity(now, record)
        if self.since(now, 6) < len(self.records):
            last = self.records[-1]
            record.rule_9 = record.ci > record.final_t or (last.rule_9 and record.final_t < last.ci)
        self.keep(now, record)
        return record

    def keep(self, now: float, record: Record) -> None:
        long_on_land = self.landfall is not None and now - self.landfall > 12
        self.hours.append(now)
        self.records.append(record)
        self.peak_t, self.landfall = max(self.peak_t, record.final_t), None
        lost_eye = record.scene.cloud == SHEAR or long_on_land
        self.had_eye = record.scene.eye != NO_EYE or (self.had_eye and not lost_eye)
        eyes = [each.scene.eye != NO_EYE for each in self.records[-3:]]
        self.steady_eye = sum(eyes) == 3 or (self.steady_eye and any(eyes))

    def constrained(self, now: float, scene: Scene, raw_t: float) -> float:
        """Rule 8: how far T may move from the final T of earlier hours."""
        last, count = self.records[-1], len(self.records)
        hour_ago = self.since(now, 1.2)
        earlier = [self.since(now, hours + SLACK_HOURS) for hours in (6, 12, 18, 24)]
        if last.final_t < 4 and now - self.hours[0] <= 6 + SLACK_HOURS:
            index = hour_ago if hour_ago < count else earlier[0]
            limit = 0.2 if hour_ago < count else 0.1 * (now - self.hours[index])
            return truncate(_near(raw_t, self.records[index].adjusted_t, limit))
        has_eye = scene.eye != NO_EYE
        two_eyes = count > 1 and all(each.scene.eye != NO_EYE for each in self.records[-2:])
        if hour_ago < count and not (
            has_eye and (two_eyes or self.steady_eye or last.rapid >= RAPID)
        ):
            raw_t = _near(raw_t, self.records[hour_ago].final_t, 0.5)
        limits = LIMITS["eye" if has_eye else "shear" if scene.cloud == SHEAR else "other"]
        for index, limit in zip(earlier, limits[: 1 if last.final_t < 4 else 4], strict=False):
            if (
                index < count
                and (held := _near(raw_t, self.records[index].final_t, limit)) != raw_t
            ):
                return truncate(held)
        return truncate(raw_t)

    def final_t(self, now: float, adjusted_t: float) -> float:
        recent = [each.adjusted_t for each in self.records[self.since(now, 3) :]]
        return truncate((sum(recent) + adjusted_t) / (len(recent) + 1))

    def current_intensity(self, now: float, record: Record) -> float:
        """Rule 9: CI holds the highest final T of six hours, at most 1 (or 0.5) above it now."""
        highest = max(
            [record.final_t, *(each.final_t for each in self.records[self.since(now, 6) :])]
        )
        return round(min(highest, record.final_t + (0.5 if record.rapid >= RAPID else 1.0)), 1)

    def rapid_weakening(self, now: float, adjusted_t: float, east_pacific: bool) -> int:
        start = self.since(now, 6)
        recent = self.records[start:]
        if not recent:
            return OFF
        decline = 0.0
        if len(recent) >= 5:
            ages = [now - each for each in self.hours[start:]] + [0.0]
            ts, middle = [each.adjusted_t for each in recent] + [adjusted_t], sum(ages) / len(ages)
            slope = sum((a - middle) * t for a, t in zip(ages, ts, strict=True)) / sum(
                (a - middle) ** 2 for a in ages
            )
            decline = truncate(24 * slope)
        enter, leave = (1.5, 1.0) if east_pacific else (2.0, 1.5)
        states = [each.rapid for each in recent]
        if states[-1] <= FLAGGED:
            return OFF if decline < enter else RAPID if min(states) == FLAGGED else FLAGGED
        return RAPID if decline >= leave else OFF if min(states) == EASING else EASING


def _near(value: float, centre: float, limit: float) -> float:
    return (
        value
        if abs(value - centre) <= limit + 0.01
        else clip(value, centre - limit, centre + limit)
    )
