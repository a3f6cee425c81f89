"""Writes the report: one HTML file that needs nothing else, with its tables as CSV beside it."""

import base64
import logging
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

from zoo.base.errors import ZooError, unknown
from zoo.base.files import digest, file_checksum
from zoo.evaluation.standings import Standings
from zoo.parsing.tables import to_csv
from zoo.reporting.canvas import FORMATS, MARK, rendered, styled
from zoo.reporting.content import Section
from zoo.reporting.sections import sections
from zoo.storage.output_file import in_the_way, refuse_foreign_file, refuse_non_folder, write_file
from zoo.storage.output_folder import Ledger, keep_copies, refuse_foreign, replacing

log = logging.getLogger(__name__)

PAGE = "report.html"
FIGURE_SUFFIXES = [f".{form}" for form in FORMATS]


def check_report(page: Path, form: str | None = None) -> None:
    """Refuse, before any slow work, a report that would replace what we did not write."""
    if form not in (None, *FORMATS):
        raise ZooError(unknown("figure format", form, FORMATS))
    folder = _files_folder(page)
    refuse_non_folder(folder)
    ledger = Ledger(folder)
    refuse_foreign_file(page, _vouched_checksum(page, ledger))
    # The names to come depend on the results. Take them to be the last report's, or any at all.
    for name in ledger.foreign_files():
        is_expected = name in ledger.checksums or not ledger.checksums
        if is_expected and Path(name).suffix in (".csv", f".{form}"):
            raise in_the_way(folder / name)


def write_report(
    standings: Standings,
    page: Path,
    form: str | None = None,
    failures: Mapping[str, str] | None = None,
) -> Path:
    """With `form`, the figures are saved as files too. Those saved before stay."""
    check_report(page, form)
    folder, parts = _files_folder(page), list(sections(standings))
    beside: dict[str, str] = {}
    with replacing(folder, FIGURE_SUFFIXES, beside) as draft:
        _write_tables(parts, standings.simulated, draft)
        images = _draw_figures(parts, standings.simulated, draft, form)
        written = [file.name for file in draft.iterdir()]
        refuse_foreign(folder, written)
        environment = jinja2.Environment(
            loader=jinja2.PackageLoader("zoo.reporting", "."), autoescape=True
        )
        environment.filters["cell"] = _cell
        html = environment.get_template("page.html").render(
            standings=standings,
            sections=parts,
            images=images,
            failures=failures or {},
            files=folder.name,
        )
        ledger = Ledger(folder)
        vouched = _vouched_checksum(page, ledger)
        if vouched and ledger.has_names_only:
            keep_copies(page.parent, [page.name])
        write_file(page, html.encode(), vouched)
        if page.is_file():
            beside[f"../{page.name}"] = file_checksum(page)
    earlier = [name for name in ledger.checksums if Path(name).suffix in FIGURE_SUFFIXES]
    if stale := [name for name in earlier if name not in written and (folder / name).exists()]:
        log.info("%d figures in %s are from an earlier report", len(stale), folder)
    return page


def _files_folder(page: Path) -> Path:
    return page.with_name(f"{page.stem}-files")


def _vouched_checksum(page: Path, ledger: Ledger) -> str | None:
    """The page's entry in its folder's ledger, which still serves under another ZOO_HOME."""
    if ledger.has_names_only and page.is_file() and MARK.encode() in page.read_bytes():
        return ledger.checksum_if_untouched(page)
    return ledger.checksums.get(f"../{page.name}")


def _write_tables(parts: Iterable[Section], simulated: bool, folder: Path) -> None:
    for section in parts:
        for table in section.tables:
            content = table.content.assign(simulated=True) if simulated else table.content
            _file(folder, table.name, "csv").write_bytes(to_csv(content))


def _draw_figures(
    parts: Iterable[Section], simulated: bool, folder: Path, form: str | None
) -> dict[str, str]:
    """Each figure as the page embeds it. With `form`, it is saved in `folder` too."""
    images = {}
    with styled():
        for section in parts:
            for name, recipe in section.figures.items():
                if isinstance(recipe, bytes):
                    images[name] = "jpeg;base64," + base64.b64encode(recipe).decode()
                    continue
                figure = recipe[0](*recipe[1:])
                if simulated:
                    figure.text(0.005, 0.01, "simulated", color="#b00020", fontsize=7)
                images[name] = "png;base64," + base64.b64encode(rendered(figure)).decode()
                if form:
                    _file(folder, name, form).write_bytes(rendered(figure, form))
    return images


def _file(folder: Path, name: str, suffix: str) -> Path:
    plain = re.sub(r"[^\w.+-]+", "-", name).strip("-")[:100]
    file = folder / f"{plain}.{suffix}"
    return folder / f"{plain}-{digest(name)[:6]}.{suffix}" if file.exists() else file


def _cell(value: Any) -> Any:
    if pd.isna(value):
        return ""
    if not isinstance(value, float):
        return value
    return f"{value:.1g}" if 0 < value < 0.005 else f"{value:.2f}"
