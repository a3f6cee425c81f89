"""A model's output as the table that users get."""

import logging

import numpy as np
import pandas as pd

from zoo.base.columns import Array
from zoo.base.errors import ZooError
from zoo.base.table import Table
from zoo.compose.learned import among
from zoo.compose.model import Model
from zoo.compose.outputs import REASON, WARNING, in_standard
from zoo.dataset.dataset import CORPUS, Dataset
from zoo.registry.catalogue import Catalogue
from zoo.registry.declarations import Column
from zoo.results.agreement import reconciled
from zoo.results.changes import CHANGES, change_over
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
    output: Table,
    data: Dataset,
    catalogue: Catalogue,
    wanted: WindStandard | None = None,
    conversion: str | None = None,
) -> pd.DataFrame:
    """From `Model.estimates` to the output columns, led by the wind of the `wanted` standard."""
    wanted = wanted or model.wind
    own = model.winds if model.leading_for(wanted) != model.wind else [model.wind]
    output = in_standard(output, model.root.targets, own, wanted, conversion)
    groups = [name for name, each in catalogue.declared(Column).items() if each.groups]
    known = [name for name in (*FROM_DATA, *groups) if name in data.table and name not in output]
    table = Table.of(data.table[known]).updated(output.columns)
    if data.corpora:
        table = table.updated({"corpus": data.table[CORPUS].to_numpy()})
    labelled = data.led_by(wanted.averaging_minutes)
    table = table.updated(_truths(labelled, model, output, wanted, conversion))
    # The wind is rounded first, so that the rest agrees with the very number that is shown.
    columns = _rounded(reconciled(_rounded(table), model.targets_in(wanted))).columns
    for name, hours in CHANGES.items():
        columns[name] = change_over(hours, columns[ESTIMATE], data.storm, data.hours).round(2)
    columns["category"] = wanted.categorise(columns[ESTIMATE])
    if model.simulated:
        columns[WARNING] = _led_by("simulated training data", columns[WARNING])
    if model.root.looks_ahead_on(data, catalogue):
        columns[WARNING] = _led_by(LOOKS_AHEAD_MARK, columns[WARNING])
    columns |= {"agency": wanted.agency, "averaging_minutes": wanted.averaging_minutes}
    if wanted.conversion:
        columns["conversion"] = wanted.conversion
    for name in ("name", "lat", "lon"):
        if name in columns and pd.isna(columns[name]).all():
            del columns[name]
    first, last = [name for name in LEADING if name in columns], [REASON, WARNING]
    order = first + [name for name in columns if name not in first + last] + last
    frame = pd.DataFrame({name: columns[name] for name in order})
    frame.attrs = {"model": model.name, "units": [each.unit for each in model.root.targets]}
    return frame


def _rounded(table: Table) -> Table:
    units = ("_kt", "_hpa", "_nmi")
    return table.updated(
        {name: table[name].round(2 if name.endswith(units) else 4) for name in table.names_of("f")}
    )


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
    data: Dataset, model: Model, output: Table, wanted: WindStandard, conversion: str | None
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


def _led_by(mark: str, warnings: Array) -> Array:
    return np.where(warnings == "", mark, mark + "; " + warnings)
