"""Runs strategies several times: with other seeds, on other folds, or leaving out each corpus."""

from pathlib import Path
from typing import Any

import pandas as pd

from zoo.base.errors import ZooError
from zoo.base.files import store_folder
from zoo.dataset.dataset import Dataset
from zoo.evaluation.comparison import Comparison, over_repeats
from zoo.evaluation.verdicts import verdicts
from zoo.loading.load import Paths, load_data
from zoo.registry import Registry
from zoo.storage.cache import cache_lease
from zoo.workflows.running import Names, check_output, nodes_of, run

LOADING = ("track", "agency", "convert", "registry")


@cache_lease()
def run_repeatedly(
    names: Names,
    data: Paths | Dataset,
    *,
    seeds: int = 1,
    folds: int | None = None,
    seed: int = 0,
    out: str | Path | None = None,
    **options: Any,
) -> pd.DataFrame:
    """The mean and spread of test scores over seeds, grouped folds of all storms, or both.

    Args:
        names: strategies, suites or fitted models, as for `run`.
        data: a registry name, a dataset.yaml, a folder, files, or what `load_data` returned.
        seeds: how many seeds to fit with.
        folds: how many folds of storms to test on in turn; by default the data's own split.
        seed: the first seed.
        out: the folder for each repeat's results; by default under ZOO_HOME.
        **options: for `run`, such as `settings` and `device`.

    Returns:
        One row for each strategy, best first, with the mean and standard deviation of RMSE, MAE
        and bias. `attrs` has the `verdicts` over all repeats, the `folder`, and the `failures`
        and `unrecorded` runs by strategy and repeat.

    Raises:
        ZooError: for a mistake in the input, or if every strategy fails in some repeat.

    Example:
        ```python
        import zoo

        summary = zoo.run_repeatedly("quick", "simulated", seeds=2, settings={"trees": 20})
        print(summary[["name", "rmse_mean", "rmse_std"]])
        ```
    """
    failures: dict[str, str] = {}
    unrecorded: dict[str, str] = {}
    comparisons: dict[int, list[Comparison]] = {}  # by seed
    names, boards = [names] if isinstance(names, str | Path) else list(names), []
    root = Path(out).expanduser() if out else store_folder() / "results" / "repeats"
    repeats = _repeats(range(seed, seed + seeds), folds)
    nodes = nodes_of(names, options.get("registry") or Registry(), options.get("settings"))
    for label in repeats:
        check_output(root / label, nodes, options.get("figures"))
    for label, (each, split) in repeats.items():
        done = run(names, data, seed=each, split=split, out=root / label, **options)
        boards.append(done.leaderboard)
        comparisons.setdefault(each, []).append(done.standings.comparison)
        failures |= {f"{name} ({label})": cause for name, cause in done.failures.items()}
        unrecorded |= {f"{name} ({label})": cause for name, cause in done.unrecorded.items()}
    scores = pd.concat(boards).groupby("name")
    summary = scores[["rmse", "mae", "bias"]].agg(["mean", "std"])
    summary.columns = [f"{score}_{statistic}" for score, statistic in summary.columns]
    summary = summary.assign(runs=scores.size()).sort_values("rmse_mean").reset_index()
    summary.attrs |= {"simulated": done.standings.simulated, "folder": root}
    summary.attrs |= {"failures": failures, "unrecorded": unrecorded}
    summary.attrs["verdicts"] = verdicts(over_repeats(list(comparisons.values())), fitted=True)
    return summary


@cache_lease()
def run_across_corpora(
    names: Names, data: Paths | Dataset, *, out: str | Path | None = None, **options: Any
) -> pd.DataFrame:
    """Test scores on each corpus in turn, all of whose storms are left out of training.

    Args:
        names: strategies, suites or fitted models, as for `run`.
        data: several data sets, or one that combines several.
        out: the folder for the results on each corpus; by default under ZOO_HOME.
        **options: for `run`, such as `settings` and `device`.

    Returns:
        One row for each corpus and strategy. `attrs` is as for `run_repeatedly`.

    Raises:
        ZooError: if the data are one corpus, or no corpus can be left out.

    Example:
        ```python
        from pathlib import Path

        import zoo

        Path("other.yaml").write_text("simulate: {storms: 12, seed: 1}")
        print(zoo.run_across_corpora("climatology", ["simulated", "other.yaml"]))
        ```
    """
    names = [names] if isinstance(names, str | Path) else list(names)
    loading = {key: options[key] for key in LOADING if key in options}
    loaded = data if isinstance(data, Dataset) else load_data(data, **loading)
    if not loaded.corpora:
        raise ZooError(f"{loaded.name} is one corpus; combine several, with --data or 'files'")
    root = Path(out).expanduser() if out else store_folder() / "results" / "corpora"
    attrs: dict[str, Any] = {"failures": {}, "unrecorded": {}, "verdicts": []}
    boards = []
    for corpus in (each.name for each in loaded.corpora):
        try:
            done = run(names, data, split={"corpus": corpus}, out=root / corpus, **options)
        except ZooError as error:
            attrs["failures"][f"leaving out {corpus}"] = str(error)
            continue
        for kind in ("failures", "unrecorded"):
            attrs[kind] |= {f"{name} ({corpus})": why for name, why in getattr(done, kind).items()}
        for aspect in (each for each in done.standings.further if each.corpus == corpus):
            board = done.standings.further_leaderboard(aspect)
            boards.append(board.assign(corpus=corpus, wind=aspect.standard))
            attrs["verdicts"] += [f"{corpus}: {s}" for s in done.standings.further_verdicts(aspect)]
    if not boards:
        raise ZooError("; ".join(dict.fromkeys(attrs["failures"].values())))
    summary = pd.concat(boards, ignore_index=True)
    summary = summary[["corpus", *summary.columns.drop("corpus")]]
    summary.attrs |= attrs | {"simulated": loaded.simulated, "folder": root}
    return summary


def _repeats(seeds: range, folds: int | None) -> dict[str, tuple[int, dict[str, int] | None]]:
    """Each repeat's seed and split, by the name of its folder."""
    if not folds:
        return {f"seed-{seed}": (seed, None) for seed in seeds}
    return {
        f"fold-{fold}-seed-{seed}": (seed, {"folds": folds, "fold": fold})
        for fold in range(folds)
        for seed in seeds
    }
