"""What a fuser is given, when some of its members have no estimate on a row.

Each member lies beneath a step of the kind `LATEST`. Format 1 has none, and needs every member.
"""

import numpy as np
import pandas as pd

from zoo.base.columns import Array
from zoo.compose.outputs import REASON, WARNING, none_given
from zoo.compose.steps import Step
from zoo.storms.targets import ESTIMATE, WIND, Quantity
from zoo.storms.timeline import Timeline

LATEST = "latest"
AGE = "age_hours"


def latest_of(member: Step, role: str, targets: tuple[Quantity, ...], within_hours: float) -> Step:
    """As yet without a key."""
    params = {"within_hours": within_hours}
    return Step("", member.name, LATEST, LATEST, params, {}, {role: member}, targets)


def looks_back(step: Step) -> bool:
    return step.kind == LATEST and step.params["within_hours"] > 0


def latest(step: Step, own: pd.DataFrame, timeline: Timeline) -> pd.DataFrame:
    """A member's last estimates within reach. The `reason` is the present row's, even so."""
    first = step.targets[0]
    reason = own[REASON].mask(own[first.estimate].isna() & (own[REASON] == ""), none_given(first))
    last = np.maximum.accumulate(np.where(reason == "", timeline.rows, -1))
    is_known = last >= timeline.window_start(step.params["within_hours"])
    own = own.reindex(columns=[*(each.estimate for each in step.targets), AGE])
    table = own.iloc[last].reset_index(drop=True)
    # A member that passes on an older fix says so itself.
    table[AGE] = table[AGE].fillna(0) + timeline.hours - timeline.hours[last]
    table = table if is_known.all() else table.mask(pd.Series(~is_known), axis=0)
    table[REASON] = reason
    if first == WIND and not looks_back(step):  # with a reach, gaps are expected
        (role,) = step.members
        table[WARNING] = (f"made without {role} (" + reason + ")").where(reason != "", "")
    return table


def member_columns(step: Step, tables: dict[str, pd.DataFrame]) -> dict[str, pd.Series]:
    """With one target, that is called `estimate_kt` whichever it is.

    A member with nothing to give counts as agreeing with the rest, which any fuser can bear.
    """
    columns = {}
    for role, member in step.members.items():
        for target in step.targets:
            values = tables[role][target.estimate]
            if member.kind == LATEST and values.hasnans:
                everyone = pd.concat([table[target.estimate] for table in tables.values()], axis=1)
                values = values.fillna(everyone.mean(axis=1))
            columns[f"{role}.{ESTIMATE if len(step.targets) == 1 else target.estimate}"] = values
        if looks_back(member):
            columns[f"{role}.{AGE}"] = tables[role][AGE]
    return columns


def reason_if_all_lack(tables: list[pd.DataFrame]) -> Array:
    """Old estimates alone make no new one."""
    reasons = np.array([table[REASON].to_numpy(object) for table in tables])
    return np.where((reasons != "").all(axis=0), reasons[0], "")
