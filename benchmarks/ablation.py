"""What each part of `best` adds: python benchmarks/ablation.py DATA"""

import sys
from pathlib import Path

from common import heading, row

import zoo
from zoo.evaluation.comparison import Comparison
from zoo.evaluation.groups import groups_of

done = zoo.run("ablation", sys.argv[1], registry=zoo.Registry(Path(__file__).with_suffix(".yaml")))
tables = {
    name: zoo.tables.from_csv(each.folder / "predictions.csv")
    for name, each in done.results.items()
}
best = tables["best"]
groups, is_test = groups_of(best, done.results["best"].wind), best["split"] == "test"
storms = best["storm_id"][~is_test].groupby(groups["category"], observed=True).nunique()
strongest = storms[storms >= 10].index[-1]

heading("Strategy", "Out-of-fold RMSE", "Gain (95% interval)", f"Bias in {strongest}", "Test RMSE")
previous = None
for name, table in tables.items():
    error, gain = table["estimate_kt"] - table["best_track_kt"], ""
    if previous:
        pair = {each: tables[each]["estimate_kt"][~is_test].to_numpy() for each in (previous, name)}
        found = Comparison.shared(best[~is_test], pair).differences().iloc[0]
        sign = 1 if found.better == name else -1
        low, high = sorted([sign * found.gain_low, sign * found.gain_high])
        gain = f"{sign * found.gain:.2f} ({low:.2f} to {high:.2f})"
    out_of_fold, test = (error[rows].pow(2).mean() ** 0.5 for rows in (~is_test, is_test))
    row(name, out_of_fold, gain, error[~is_test & (groups["category"] == strongest)].mean(), test)
    previous = name

heading("Rapid intensification", "Cases", "RMSE", "Bias")
for label, rows in (("out of fold", ~is_test), ("test", is_test)):
    rapid = error[rows & (groups["trend"] == "rapidly intensifying")]
    row(label, len(rapid), rapid.pow(2).mean() ** 0.5, rapid.mean())

heading("Estimated category, test storms", "Storms", "Coverage")
covered = best["best_track_kt"].between(best["low_kt"], best["high_kt"])
for label, part in [("all", best[is_test]), *best[is_test].groupby("category")]:
    row(label, part["storm_id"].nunique(), f"{covered[part.index].mean():.0%}")
print("\nCRPS", done.results["best"].metrics["test"]["crps"])
