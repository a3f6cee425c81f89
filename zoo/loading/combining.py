"""Stacks sources into one table. Each corpus is marked, and keeps its wind standard."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from zoo.dataset.dataset import CORPUS, Corpus
from zoo.storms.source import Source
from zoo.storms.targets import WIND, Quantity, versions_of
from zoo.storms.wind import WindStandard, common_standard, for_comparison


def as_corpus(source: Source, name: str, split: Mapping[str, Any]) -> Source:
    """Marks the rows as one corpus, unless they belong to corpora already."""
    if CORPUS in source.table:
        return source
    corpus = Corpus(name, split, source.wind or WindStandard(), source.min_wind_kt)
    return _marked(source, corpus)


def with_corpora_changed(source: Source, **changes: Any) -> Source:
    if CORPUS not in source.table or not changes:
        return source
    codes, corpora = pd.factorize(source.table[CORPUS])
    changed = np.array([replace(corpus, **changes) for corpus in corpora])
    return replace(source, table=source.table.assign(**{CORPUS: changed[codes]}))


def _marked(source: Source, corpus: Corpus) -> Source:
    return replace(source, table=source.table.assign(**{CORPUS: [corpus] * len(source.table)}))


def combine(
    sources: list[Source],
    stated: WindStandard | None,
    conversion: str | None,
    targets: Sequence[Quantity],
) -> Source:
    sources = _in_corpora(sources)
    wind, *others = _standards(sources, stated, conversion)
    references: dict[str, WindStandard | None] = {}
    for source in sources:
        references |= {name: each or source.wind for name, each in source.references.items()}
    tables = [_labels_in(source, targets, wind, others, conversion) for source in sources]
    versions = versions_of(targets, [each.averaging_minutes for each in others])
    labels = [name for source in sources for name in source.labels]
    return Source(
        pd.concat(tables, ignore_index=True),
        wind=wind,
        labels=(*labels, *(each.label for each in versions)),
        references=references,
        min_wind_kt=max(source.min_wind_kt for source in sources),
        known_at_the_time=tuple(name for source in sources for name in source.known_at_the_time),
        other_winds=tuple(others),
    )


def _in_corpora(sources: list[Source]) -> list[Source]:
    """Loose files are one corpus if they share a folder, an averaging period and a way to split."""
    loose: dict[object, Corpus] = {}
    kinds = []
    for source in sources:
        wind = source.wind or WindStandard()
        kinds.append((source.origin, wind.averaging_minutes, "split" in source.table))
        if CORPUS not in source.table:
            loose.setdefault(kinds[-1], Corpus(source.origin.name, {}, wind, source.min_wind_kt))
    if len(loose) <= 1 and not any(CORPUS in source.table for source in sources):
        return sources
    return [
        source if CORPUS in source.table else _marked(source, loose[kind])
        for source, kind in zip(sources, kinds, strict=True)
    ]


def _standards(
    sources: Sequence[Source], stated: WindStandard | None, conversion: str | None
) -> list[WindStandard]:
    """The leading standard, and then one for each other averaging period that stays apart."""
    standards = []
    for source in sources:
        if source.has_winds:
            standards += [source.wind or WindStandard(), *source.other_winds]
    if not standards and not stated:  # then the estimates in the files have the say
        hints = [each for s in sources for each in (s.wind, *s.references.values()) if each]
        return [common_standard(hints[:1], None, conversion)]
    by_period: dict[int | None, list[WindStandard]] = {}
    for standard in standards:
        by_period.setdefault(standard.averaging_minutes, []).append(standard)
    leading = (stated or standards[0]).averaging_minutes
    if conversion or None in by_period or leading not in by_period:
        return [common_standard(standards, stated, conversion)]
    first = common_standard(by_period.pop(leading), stated, None)
    return [first, *(common_standard(group, None, None) for group in by_period.values())]


def _labels_in(
    source: Source,
    targets: Sequence[Quantity],
    wind: WindStandard,
    others: Sequence[WindStandard],
    conversion: str | None,
) -> pd.DataFrame:
    """Its table, with each label in its own period's column, or else in the leading one's."""
    table = source.table.copy(deep=False)
    apart = [each.averaging_minutes for each in others]
    for target in targets:
        if not target.by_standard or (target == WIND and not source.has_winds):
            continue
        columns = {source.wind or WindStandard(): target.label}
        columns |= {s: target.version(s.averaging_minutes).label for s in source.other_winds}
        labels = {
            s: table.pop(name).to_numpy(float) for s, name in columns.items() if name in table
        }
        leading = np.full(len(table), np.nan)
        for standard, values in labels.items():
            if standard.averaging_minutes in apart:
                table[target.version(standard.averaging_minutes).label] = values
                continue
            if target == WIND:
                values = for_comparison(values, standard, wind, conversion)
            leading = np.where(np.isnan(leading), values, leading)
        if labels:
            table[target.label] = leading
    return table
