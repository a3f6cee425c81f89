"""Fills the report's template. Figures, downloads, styles and scripts all go inside the page."""

import base64
import hashlib
import re
from collections.abc import Mapping, Sequence

import jinja2

from zoo.evaluation.standings import Standings
from zoo.reporting import tables
from zoo.reporting.content import Section
from zoo.reporting.sections.choosing import Storms
from zoo.results.wording import GUIDANCE

SCRIPTS = ("pdf.js", "page.js")


def markup(
    standings: Standings,
    storms: Storms,
    sections: Sequence[Section],
    drawings: Mapping[str, bytes],
    failures: Mapping[str, str],
    files_folder: str,
) -> str:
    loader = jinja2.PackageLoader("zoo.reporting", ".")
    environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True)
    environment.filters.update(
        cells=tables.Cells.of,
        csv=tables.rounded_csv,
        latex=tables.latex,
        markdown=tables.markdown,
        address=_data_address,
        stem=file_stem,
    )
    script = "\n".join(loader.get_source(environment, name)[0] for name in SCRIPTS)
    return environment.get_template("page.html").render(
        standings=standings,
        storms=storms,
        sections=sections,
        drawings=drawings,
        failures=failures,
        files=files_folder,
        guidance=GUIDANCE,
        script=script,
        script_hash=_base64(hashlib.sha256(script.encode()).digest()),
    )


def file_stem(name: str) -> str:
    return re.sub(r"[^\w.+-]+", "-", name).strip("-")[:100]


def _data_address(content: bytes | str, media_type: str) -> str:
    content = content.encode() if isinstance(content, str) else content
    return f"data:{media_type};base64,{_base64(content)}"


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()
