"""Writes the report: one HTML file that needs nothing else, with its tables as CSV beside it."""

import base64
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

from zoo.data.tables import to_csv
from zoo.errors import ZooError, unknown
from zoo.evaluation.standings import Standings
from zoo.files import atomic, digest
from zoo.output_folder import refuse_unmarked, replacing
from zoo.reporting.canvas import FORMATS, rendered, styled
from zoo.reporting.sections import sections
from zoo.results import INFO

PAGE = "report.html"


def report(runs: Iterable[str | Path], out: str | Path = PAGE, figures: str | None = None) -> Path:
    """Compare runs, given as ids, strategies' folders or a whole output folder."""
    from zoo.tracking.history import fetch_result

    sources: list[Any] = []
    for each in [runs] if isinstance(runs, str | Path) else runs:
        inside = [] if (Path(each) / INFO).exists() else sorted(Path(each).glob(f"[!.]*/{INFO}"))
        sources += [file.parent for file in inside] or [each]
    page = Path(out) if Path(out).suffix.lower() in (".html", ".htm") else Path(out) / PAGE
    results = [fetch_result(source) for source in dict.fromkeys(map(str, sources))]
    return write_report(Standings(results), page, figures)


def write_report(
    standings: Standings,
    page: Path,
    form: str | None = None,
    failures: Mapping[str, str] | None = None,
) -> Path:
    """With `form`, the figures are saved as files too."""
    if form not in (None, *FORMATS):
        raise ZooError(unknown("figure format", form, FORMATS))
    refuse_unmarked(page)
    parts, images = list(sections(standings)), {}
    with replacing(page.with_name(f"{page.stem}-files")) as folder, styled():
        for section in parts:
            for table in section.tables:
                content = (
                    table.content.assign(simulated=True) if standings.simulated else table.content
                )
                _file(folder, table.name, "csv").write_bytes(to_csv(content))
            for name, recipe in section.figures.items():
                if isinstance(recipe, bytes):
                    images[name] = "jpeg;base64," + base64.b64encode(recipe).decode()
                    continue
                figure = recipe[0](*recipe[1:])
                if standings.simulated:
                    figure.text(0.005, 0.01, "simulated", color="#b00020", fontsize=7)
                images[name] = "png;base64," + base64.b64encode(rendered(figure)).decode()
                if form:
                    _file(folder, name, form).write_bytes(rendered(figure, form))
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("zoo.reporting", "."), autoescape=True
    )
    environment.filters["cell"] = _cell
    html = environment.get_template("page.html").render(
        standings=standings,
        sections=parts,
        images=images,
        failures=failures or {},
        files=f"{page.stem}-files",
    )
    with atomic(page) as draft:
        draft.write_text(html, encoding="utf-8")
    return page


def _file(folder: Path, name: str, suffix: str) -> Path:
    plain = re.sub(r"[^\w.+-]+", "-", name).strip("-")[:100]
    file = folder / f"{plain}.{suffix}"
    return folder / f"{plain}-{digest(name)[:6]}.{suffix}" if file.exists() else file


def _cell(value: Any) -> Any:
    if pd.isna(value):
        return ""
    return f"{value:.2f}" if isinstance(value, float) else value
