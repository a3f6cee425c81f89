"""Calibrated intervals from the errors of held-out estimates.

Errors are divided by a fitted scale, which depends on the wind, on how little history there is,
on the strategy's own `sd_kt` if it has one, and on any `features`. Quantiles of what remains are
taken among estimates of like strength, because errors are skewed at both ends of the scale. The
estimate is kept as the median, so that it, its category and the probabilities tell one story.

Near the strongest label the interval opens outwards. The errors seen there are a poor guide, since
no storm among them could be stronger still, and a picture hardly shows it if one is.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

import zoo
from zoo import Array
from zoo_smoothing import IntervalParams

LEVELS = np.arange(1, 100) / 100
LOW, MEDIAN, HIGH = 4, 49, 94  # among the levels
KNOTS = 6
WIND_SD_KT = 25  # another target's bandwidth is in proportion to its own spread
SHORT_HISTORY_HOURS = 8
LEAST_WIDENING = 0.1  # of the scale's logarithm, where all the features are missing
OPENS_FROM = 0.9  # the quantile of the labels


class Interval(IntervalParams):
    columns: Sequence[str] = ()
    opening: tuple[float, float] | None = None  # the estimates at which it starts and is complete

    def fit(self, x: zoo.Sequences, y: Array, context: zoo.Context) -> None:
        if x.target.part_of:  # a quadrant gets no interval of its own
            return
        from scipy.optimize import minimize

        known = ~np.isnan(y)
        wind, error = x.wind[known], (y - x.wind)[known]
        self.knots = np.linspace(wind.min(), max(np.quantile(wind, 0.98), wind.min() + 1), KNOTS)
        self.has_spread = "sd_kt" in x.earlier
        self._learn_columns(x)
        design, start = self._design(x)[known], np.log(np.abs(error).mean() + 0.1)

        def cost(weights: Array) -> float:  # Laplace likelihood, and a pull towards one scale
            log_scale = design @ weights
            misfit = np.mean(log_scale + (np.abs(error) + 0.1) * np.exp(-log_scale))
            uneven = np.r_[np.diff(weights[:KNOTS]), weights[len(weights) - len(self.columns) :]]
            return float(misfit + 0.01 * np.square(uneven).sum())

        bounds: list[tuple[float, float]] = [(-np.inf, np.inf)] * KNOTS
        bounds += [(0, 2)] * (2 if self.has_spread else 1)
        if self.columns:
            bounds += [(LEAST_WIDENING, 2)] + [(-1, 1)] * len(self.columns)
        first = [start] * KNOTS + [0.1] * (len(bounds) - KNOTS)
        self.weights = minimize(cost, first, bounds=bounds).x
        scaled = np.sort(ratio := error / np.exp(design @ self.weights))
        bandwidth = self.bandwidth_kt * (1 if x.target.is_wind else max(wind.std(), 1) / WIND_SD_KT)
        distance = (wind[np.argsort(ratio)] - self.knots[:, None]) / bandwidth
        weight = np.exp(-np.square(distance) / 2) + 1e-3
        shares = (weight.cumsum(axis=1) - weight / 2) / weight.sum(axis=1, keepdims=True)
        self.quantiles = np.array([np.interp(LEVELS, share, scaled) for share in shares])
        self.categories = x.standard.categories if x.target.is_wind else {}
        if x.target.by_standard:  # a measure of strength, such as wind or pressure
            levels = np.array([OPENS_FROM, 1])
            near, end = np.quantile(
                y[known], 1 - levels if x.target.falls_with_strength else levels
            )
            self.opening = (float(near), float(end)) if near != end else None

    def predict(self, x: zoo.Sequences) -> pd.DataFrame | Array:
        if x.target.part_of:
            return x.wind
        wind, design = x.wind, self._design(x)
        scale = self.widen * np.exp(design @ self.weights)[:, None]
        quantiles = np.maximum(wind[:, None] + scale * (design[:, :KNOTS] @ self.quantiles), 0)
        quantiles = _about_median(quantiles, wind)
        if self.opening:
            quantiles = _opened(quantiles, wind, *self.opening)
        columns = {
            "estimate_kt": wind,
            "low_kt": quantiles[:, LOW],
            "high_kt": quantiles[:, HIGH],
            **{f"q{level}_kt": quantiles[:, level - 1] for level in range(10, 100, 10)},
        }
        if not self.categories:
            return pd.DataFrame(columns)
        edges = np.array([-np.inf, *list(self.categories.values())[1:], np.inf]) - 0.5
        below = np.stack([(quantiles < edge).mean(axis=1) for edge in edges])
        chances = zip(self.categories, np.diff(below, axis=0), strict=True)
        return pd.DataFrame(columns | {f"p_{name.lower()}": chance for name, chance in chances})

    def _learn_columns(self, x: zoo.Sequences) -> None:
        spreads = x.columns[x.names].astype(float).std()
        self.columns = list(spreads.index[spreads > 1e-9])
        values = x.columns[self.columns].astype(float)
        self.middles, self.spreads = values.mean().to_numpy(), values.std().to_numpy()

    def _design(self, x: zoo.Sequences) -> Array:
        timeline = zoo.Timeline(x.storm, x.hours)
        history = timeline.hours - timeline.hours[timeline.window_start(48)]
        columns = [np.interp(x.wind, self.knots, row) for row in np.eye(KNOTS)]
        columns.append(np.exp(-history / SHORT_HISTORY_HOURS))
        if self.has_spread:
            columns.append(np.log(x.earlier["sd_kt"].to_numpy() / 8))
        if self.columns:
            values = ((x.matrix(self.columns) - self.middles) / self.spreads).clip(-3, 3)
            columns += [np.isnan(values).all(axis=1), *np.nan_to_num(values).T]
        return np.column_stack(columns)


def _opened(quantiles: Array, wind: Array, near: float, end: float) -> Array:
    """From `near` on the strong half grows, until at `end` it is twice what the wider half was."""
    strength = np.maximum((wind - near) / (end - near), 0)[:, None]
    departures = quantiles - wind[:, None]
    widest = np.sign(LEVELS - 0.5) * np.maximum(np.abs(departures), np.abs(departures[:, ::-1]))
    opened = departures + np.minimum(strength, 1.5) * (2 * widest - departures)
    is_strong_half = (LEVELS - 0.5) * (end - near) > 0
    return np.asarray(wind[:, None] + np.where(is_strong_half, opened, departures)).clip(min=0)


def _about_median(quantiles: Array, wind: Array) -> Array:
    """Stretches each half of the interval so that the estimate is the median. The ends stay."""
    wind, median = wind[:, None], quantiles[:, [MEDIAN]]
    halves = []
    for levels, end, outer in (
        (slice(None, MEDIAN), quantiles[:, [LOW]], np.minimum),
        (slice(MEDIAN, None), quantiles[:, [HIGH]], np.maximum),
    ):
        new_end = outer(end, wind)
        with np.errstate(invalid="ignore", divide="ignore"):
            share = np.nan_to_num((quantiles[:, levels] - median) / (end - median)).clip(0, 1)
        beyond = outer(quantiles[:, levels] - end, 0)
        halves.append(wind + share * (new_end - wind) + beyond)
    return np.hstack(halves).clip(min=0)
