"""A model's output as the table that users get."""

import logging

import numpy as np
import pandas as pd

from zoo.base.columns import Array
from zoo.base.errors import ZooError
from zoo.compose.engine import Engine
from zoo.compose.learned import among
from zoo.compose.model import Model
from zoo.compose.outputs import REASON, WARNING, in_standard
from zoo.dataset.dataset import CORPUS, Dataset
from zoo.registry.declarations import Column
from zoo.results.agreement import reconciled
from zoo.results.changes import CHANGES, change_over
from zoo.results.periods import with_periods_in_order
from zoo.storms.source import LEARNED_FROM, LOOKS_AHEAD_MARK
from zoo.storms.targets import ESTIMATE, INTERVAL, TRUTH, Quantity, with_parts
from zoo.storms.wind import WindStandard, for_comparison

log = logging.getLogger(__name__)

LEADING = ["storm_id", "time", ESTIMATE, *INTERVAL, "category", TRUTH, "split"]
FROM_DATA = [
    "storm_id",
    "name",
    "time",
    "split",
    "lat",
    "lon",
    "centre",
    "basin",
    "season",
    "alias",
    "image",
]


def estimates_table(
    model: Model,
    engine: Engine,
    data: Dataset,
    wanted: WindStandard | None = None,
    conversion: str | None = None,
) -> pd.DataFrame:
    """The output columns, led by the wind of the `wanted` standard."""
    wanted = wanted or model.wind
    output = with_periods_in_order(model.estimates(engine, data), model.root.targets, model.wind)
    own = model.winds if model.leading_for(wanted) != model.wind else [model.wind]
    output = in_standard(output, model.root.targets, own, wanted, conversion)
    groups = [name for name, each in engine.catalogue.declared(Column).items() if each.groups]
    known = [name for name in (*FROM_DATA, *groups) if name in data.table and name not in output]
    table = pd.concat([data.table[known], output], axis=1).copy()  # pandas warns of fragments
    if data.corpora:
        table["corpus"] = data.table[CORPUS]
    labelled = data.led_by(wanted.averaging_minutes)
    table = table.assign(**_truths(labelled, model, output, wanted, conversion))
    # The wind is rounded first, so that the rest agrees with the very number that is shown.
    table = _rounded(reconciled(_rounded(table), model.targets_in(wanted)))
    wind = table[ESTIMATE].to_numpy(float)
    for name, hours in CHANGES.items():
        table[name] = change_over(hours, wind, data.storm, data.hours).round(2)
    table["category"] = wanted.categorise(wind)
    if model.simulated:
        table[WARNING] = _led_by("simulated training data", table[WARNING])
    if model.root.looks_ahead_on(engine.data, engine.catalogue):
        table[WARNING] = _led_by(LOOKS_AHEAD_MARK, table[WARNING])
    table = table.assign(agency=wanted.agency, averaging_minutes=wanted.averaging_minutes)
    if wanted.conversion:
        table["conversion"] = wanted.conversion
    unknown = table.filter(["name", "lat", "lon"]).isna().all()
    table = table.drop(columns=unknown.index[unknown])
    first, last = [name for name in LEADING if name in table], [REASON, WARNING]
    table = table[first + [name for name in table if name not in first + last] + last]
    table.attrs["model"] = model.name
    table.attrs["units"] = [each.unit for each in model.root.targets]
    return table


def _rounded(table: pd.DataFrame) -> pd.DataFrame:
    units = ("_kt", "_hpa", "_nmi")
    return table.round({n: 2 if n.endswith(units) else 4 for n in table.select_dtypes("float")})


def with_learned_marked(table: pd.DataFrame, model: Model, data: Dataset) -> pd.DataFrame:
    """Storms that a model learned from are no test of it, and `zoo score` skips them."""
    is_learned = among(data, model.learned or [])
    if is_learned.any():
        table.insert(table.columns.get_loc(REASON), LEARNED_FROM, is_learned)
        storms = table["storm_id"][is_learned].nunique()
        log.info(
            "%s learned from %d of these storms, marked in %s", model.name, storms, LEARNED_FROM
        )
    return table


def _truths(
    data: Dataset, model: Model, output: pd.DataFrame, wanted: WindStandard, conversion: str | None
) -> dict[str, Array]:
    """The labels of whatever was estimated, and the data's reference techniques."""
    columns = {}
    for name in ("wind_kt", *data.references):
        try:
            winds = for_comparison(data.column(name), data.wind, wanted, conversion)
        except ZooError as error:
            log.warning("%s is left out: %s", name, error)
        else:
            columns[TRUTH if name == "wind_kt" else name] = winds
    leading = model.leading_for(wanted)
    for target in (*with_parts(data.targets), *model.targets_in(wanted)):
        if target.estimate in output and target.truth != TRUTH:
            columns[target.truth] = _labels(data, target, leading)
    return {name: values for name, values in columns.items() if not np.isnan(values).all()}


def _labels(data: Dataset, target: Quantity, leading: WindStandard) -> Array:
    """Those of the estimate's own standard only."""
    if target.by_standard:
        minutes = target.averaging_minutes or leading.averaging_minutes
        data = data.led_by(minutes)
        own = data.wind.averaging_minutes
        # Labels of unstated period stand beside the leading estimates.
        if own != minutes and (target.version_of or (own and minutes)):
            return np.full(len(data), np.nan)
    return data.column(target.base.label)


def _led_by(mark: str, warnings: pd.Series) -> pd.Series:
    return (mark + "; " + warnings).str.removesuffix("; ")
