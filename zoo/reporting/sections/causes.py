"""The section that says why the runs differ: in their parts, parameters, data or code."""

from collections import defaultdict

import pandas as pd

from zoo.base.errors import listed
from zoo.evaluation.standings import Standings
from zoo.reporting.content import Section, Table
from zoo.reporting.sections.choosing import leaders_of
from zoo.results.differences import differences
from zoo.results.folder import Result

MOST_IN_WORDS, MOST_ROWS_IN_VIEW = 4, 8


def causes(standings: Standings) -> Section:
    text = [
        f"{label} is {_origin(standings.results[label])}."
        for labels in _namesakes(standings)
        for label in labels
    ]
    section = Section("Why the runs differ", text)
    found = _differences(standings, leaders_of(standings))
    if len(found):
        caption = (
            "All that is not the same in every run. A blank means that the run has no such part."
            " Parameters are named as for --set, and code and data go by their checksums."
        )
        shown = found.iloc[:, [1, *range(2, found.shape[1]), 0]]  # the kind goes last
        folded = len(found) > MOST_ROWS_IN_VIEW
        section.tables.append(
            Table("what differs", caption, found, shown, folded=folded, holds_words=True)
        )
    return section


def causes_in_words(standings: Standings) -> list[str]:
    """Beside a verdict: for the runs that share a name, or else for the two leaders."""
    groups = _namesakes(standings) or [leaders_of(standings)[:2]]
    return [_sentence(standings, labels) for labels in groups if len(labels) > 1]


def _namesakes(standings: Standings) -> list[list[str]]:
    by_name = defaultdict(list)
    for label in leaders_of(standings):
        by_name[standings.results[label].name].append(label)
    return [labels for labels in by_name.values() if len(labels) > 1]


def _origin(result: Result) -> str:
    """Only the end of a path, since pages get passed around."""
    if result.run_id:
        return f"run {result.run_id}"
    return "in " + "/".join(result.folder.resolve().parts[-2:])


def _sentence(standings: Standings, labels: list[str]) -> str:
    found = _differences(standings, labels)
    who = f"{', '.join(labels[:-1])} and {labels[-1]}"
    if found.empty:
        return f"{who} have the same parameters, data and code."
    rows = list(found.itertuples(index=False, name=None))
    parts = [what for kind, what, *_ in rows if kind == "part"]
    said = [f"their parts ({listed(parts, MOST_IN_WORDS)})"] if parts else []
    for kind, what, *values in rows:
        if kind != "part":
            subject = f"{kind}: {what}" if kind in ("data", "code") else what
            said.append(f"{subject} ({' against '.join(value or 'none' for value in values)})")
    return f"{who} differ in {listed(said, MOST_IN_WORDS)}."


def _differences(standings: Standings, labels: list[str]) -> pd.DataFrame:
    return differences({label: standings.results[label] for label in labels})
