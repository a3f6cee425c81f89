"""Uncertainty of scores. Frames of one storm are not independent, so whole storms are resampled."""

import numpy as np
import pandas as pd

from zoo.data.grid import Array

SAMPLES = 2000
DECORRELATION_HOURS = 2.7 * 6  # of ADT estimates, as Olander et al. 2021 take it


def resampled_rmse(errors: Array, storm: Array) -> Array:
    """RMSE as (sample, technique) from errors as (case, technique). All see the same samples."""
    codes, storms = pd.factorize(storm, sort=True)
    squares = np.stack([np.bincount(codes, column**2) for column in errors.T], axis=1)
    even = np.full(len(storms), 1 / len(storms))
    counts = np.random.default_rng(0).multinomial(len(storms), even, SAMPLES)
    return np.asarray(np.sqrt(counts @ squares / (counts @ np.bincount(codes))[:, None]))


def interval(samples: Array) -> tuple[float, float]:
    """The central 95%."""
    low, high = np.quantile(samples, [0.025, 0.975])
    return float(low), float(high)


def decorrelated_test(errors: Array, baseline: int, cadence_hours: float) -> pd.DataFrame:
    """The bootstrap and paired test of Olander et al. 2021, section 4f, for each technique.

    Samples are as large as the number of independent cases: N/32 for half-hourly records. The
    paired t-test is on squared errors, with that many degrees of freedom.
    """
    from scipy.special import stdtr

    size = max(round(len(errors) / max(DECORRELATION_HOURS / cadence_hours, 1)), 2)
    random, bias, rmse = np.random.default_rng(0), [], []
    for _ in range(10):
        picks = random.integers(len(errors), size=(1000, min(size, 5000)))
        samples = [column.astype(np.float32)[picks] for column in errors.T]
        bias.append([sample.mean(axis=1) for sample in samples])
        rmse.append([np.sqrt(np.square(sample).mean(axis=1)) for sample in samples])
    gain = errors**2 - errors[:, [baseline]] ** 2
    with np.errstate(invalid="ignore", divide="ignore"):
        t = gain.mean(axis=0) / (gain.std(axis=0, ddof=1) / np.sqrt(size))
    columns = {"independent_cases": size, "p_value": 2 * stdtr(size - 1, -np.abs(t))}
    for name, values in (("bias", bias), ("rmse", rmse)):
        columns[f"{name}_low"], columns[f"{name}_high"] = np.quantile(
            np.hstack(values), [0.025, 0.975], axis=1
        )
    return pd.DataFrame(columns)
