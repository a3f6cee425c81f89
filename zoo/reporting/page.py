"""Writes the report: one HTML file that needs nothing else, with its tables as CSV beside it."""

import logging
from collections.abc import Iterable, Mapping
from pathlib import Path

from zoo.base.errors import ZooError, unknown
from zoo.base.files import digest, file_checksum
from zoo.evaluation.standings import Standings
from zoo.reporting.canvas import FORMATS, MARK, PRINT, PRINT_DPI, rendered, styled
from zoo.reporting.content import Section
from zoo.reporting.markup import file_stem, markup
from zoo.reporting.sections import sections
from zoo.reporting.sections.choosing import Storms
from zoo.reporting.svg import compact_svg
from zoo.reporting.tables import exact_csv
from zoo.storage.output_file import in_the_way, refuse_foreign_file, refuse_non_folder, write_file
from zoo.storage.output_folder import Ledger, keep_copies, refuse_foreign, replacing
from zoo.storage.products import made_once

log = logging.getLogger(__name__)

PAGE = "report.html"
RED = "#b00020"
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
    folder, storms = _files_folder(page), Storms(standings)
    parts = sections(standings, storms)
    beside: dict[str, str] = {}
    with replacing(folder, FIGURE_SUFFIXES, beside) as draft:
        for table in (table for section in parts for table in section.tables):
            _file(draft, table.name, "csv").write_bytes(exact_csv(table, standings.simulated))
        drawings = _draw_charts(parts, standings, draft, form)
        written = [file.name for file in draft.iterdir()]
        refuse_foreign(folder, written)
        html = markup(standings, storms, parts, drawings, failures or {}, folder.name)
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


def _draw_charts(
    parts: Iterable[Section], standings: Standings, folder: Path, form: str | None
) -> dict[str, bytes]:
    """Each chart's SVG, by its name. With `form`, it is saved in `folder` too."""

    def draw() -> dict[str, bytes]:
        drawings = {}
        with styled(PRINT):
            for chart in (chart for section in parts for chart in section.charts):
                figure = chart.draw()
                if standings.simulated:
                    figure.supxlabel("simulated", x=0.005, y=0.005, ha="left", color=RED, size=7)
                svg = drawings[chart.name] = compact_svg(figure, has_photographs=bool(chart.tiles))
                if form:
                    content = svg if form == "svg" else rendered(figure, form, PRINT_DPI)
                    _file(folder, chart.name, form).write_bytes(content)
        return drawings

    shown = [(label, result.checksum()) for label, result in standings.results.items()]
    return draw() if form else made_once(draw, "charts", shown)


def _file(folder: Path, name: str, suffix: str) -> Path:
    file = folder / f"{file_stem(name)}.{suffix}"
    return file.with_stem(f"{file.stem}-{digest(name)[:6]}") if file.exists() else file
