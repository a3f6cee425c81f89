"""What a fuser is given, when some of its members have no estimate on a row.

Each member lies beneath a step of the kind `LATEST`. Format 1 has none, and needs every member.
"""

import numpy as np

from zoo.base.columns import Array
from zoo.base.table import Table
from zoo.compose.outputs import REASON, WARNING, mean_of_known, none_given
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


def latest(step: Step, own: Table, timeline: Timeline) -> Table:
    """A member's last estimates within reach. The `reason` is the present row's, even so."""
    first = step.targets[0]
    is_unexplained = np.isnan(own.numbers(first.estimate)) & (own[REASON] == "")
    reason = np.where(is_unexplained, none_given(first), own[REASON])
    last = np.maximum.accumulate(np.where(reason == "", timeline.rows, -1))
    is_known = last >= timeline.window_start(step.params["within_hours"])
    columns = {each.estimate: own.numbers(each.estimate)[last] for each in step.targets}
    # A member that passes on an older fix says so itself.
    columns[AGE] = np.fmax(own.numbers(AGE)[last], 0) + timeline.hours - timeline.hours[last]
    table = Table(columns, len(own)).blanked(~is_known).updated({REASON: reason})
    if first == WIND and not looks_back(step):  # with a reach, gaps are expected
        (role,) = step.members
        warning = np.where(reason == "", "", f"made without {role} (" + reason + ")")
        table = table.updated({WARNING: warning})
    return table


def member_columns(step: Step, tables: dict[str, Table]) -> dict[str, Array]:
    """With one target, that is called `estimate_kt` whichever it is.

    A member with nothing to give counts as agreeing with the rest, which any fuser can bear.
    """
    columns = {}
    for role, member in step.members.items():
        for target in step.targets:
            values = tables[role][target.estimate]
            if member.kind == LATEST and np.isnan(values).any():
                everyone = mean_of_known([table[target.estimate] for table in tables.values()])
                values = np.where(np.isnan(values), everyone, values)
            columns[f"{role}.{ESTIMATE if len(step.targets) == 1 else target.estimate}"] = values
        if looks_back(member):
            columns[f"{role}.{AGE}"] = tables[role][AGE]
    return columns


def reason_if_all_lack(tables: list[Table]) -> Array:
    """Old estimates alone make no new one."""
    reasons = np.array([table[REASON] for table in tables])
    return np.where((reasons != "").all(axis=0), reasons[0], "")
