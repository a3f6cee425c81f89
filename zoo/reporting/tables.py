"""A report's table as rounded text: for the page, and as CSV, LaTeX and Markdown."""

import codecs
import re
from dataclasses import dataclass, replace

import pandas as pd

from zoo.parsing.tables import as_text_cells, to_csv
from zoo.reporting.content import Table

DECIMALS = 2
LATEX_ROWS = 36
SIMULATED = "Simulated storms. "
LATEX_ESCAPES = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {sign: f"{{{sign}}}" for sign in "[]*"}  # at a row's start, \\ would take them as its options
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
    }
)
MARKDOWN_ESCAPES = str.maketrans(
    {sign: f"\\{sign}" for sign in "\\`*_[]|"} | {sign: f"&#{ord(sign)};" for sign in "&<>~$"}
)


@dataclass
class Cells:
    """All that is shown of a table, as text."""

    caption: str
    head: list[str]
    body: list[list[str]]
    foot: list[list[str]]
    holds_words: bool

    @classmethod
    def of(cls, table: Table, simulated: bool) -> "Cells":
        caption = SIMULATED + table.caption if simulated else table.caption
        foot = [] if table.counts is None else _rows(table.counts)
        head = [str(name) for name in table.shown.columns]
        return cls(caption, head, _rows(table.shown), foot, table.holds_words)


def _rows(table: pd.DataFrame) -> list[list[str]]:
    columns = [_texts(column) for _, column in table.items()]
    return [list(row) for row in zip(*columns, strict=True)]


def _texts(column: pd.Series) -> list[str]:
    """A probability too small for two decimals keeps one digit, so that it does not read as 0."""
    if not pd.api.types.is_float_dtype(column):
        return ["" if pd.isna(value) else str(value) for value in column]
    is_share = column.dropna().between(0, 1).all()

    def text(value: float) -> str:
        return f"{value:.1g}" if is_share and 0 < value < 0.005 else f"{value:z.{DECIMALS}f}"

    return ["" if pd.isna(value) else text(value) for value in column]


def exact_csv(table: Table, simulated: bool) -> bytes:
    return _csv(table.content, simulated)


def rounded_csv(table: Table, simulated: bool) -> bytes:
    content = table.content.copy()
    for name in content.select_dtypes("float"):
        content[name] = [float(text or "nan") for text in _texts(content[name])]
    csv = _csv(content, simulated)
    return csv if csv.isascii() else codecs.BOM_UTF8 + csv  # without it, Excel garbles accents


def _csv(content: pd.DataFrame, simulated: bool) -> bytes:
    """Headings can be users' names too, so they are guarded as cells are."""
    headings = as_text_cells(pd.DataFrame({"heading": content.columns}))["heading"]
    content = content.set_axis(list(headings), axis="columns")
    return to_csv(content.assign(simulated=True) if simulated else content)


def latex(cells: Cells) -> str:
    """A long table becomes several, since a float cannot run over a page."""
    parts = [
        replace(
            cells,
            body=cells.body[start : start + LATEX_ROWS],
            caption="Continued." if start else cells.caption,
        )
        for start in range(0, len(cells.body), LATEX_ROWS)
    ]
    return "\n".join([r"% Needs \usepackage{booktabs,graphicx}", *map(_latex_float, parts)])


def _latex_float(cells: Cells) -> str:
    def lines(rows: list[list[str]]) -> list[str]:
        return [" & ".join(map(_latex_text, row)) + r" \\" for row in rows]

    alignment = "l" + ("l" if cells.holds_words else "r") * (len(cells.head) - 1)
    return "\n".join(
        [
            r"\begin{table}",
            r"\centering\small",
            rf"\caption{{{_latex_text(cells.caption)}}}",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{alignment}}}",
            r"\toprule",
            *lines([cells.head]),
            r"\midrule",
            *lines(cells.body),
            *([r"\midrule", *lines(cells.foot)] if cells.foot else []),
            r"\bottomrule",
            r"\end{tabular}}",
            r"\end{table}",
            "",
        ]
    )


def _latex_text(text: str) -> str:
    text = _one_line(text).translate(LATEX_ESCAPES)
    text = re.sub(r"-(?=-)", "-{}", text)  # two hyphens would become a dash
    return re.sub(r"(?<![^\s(])-(?=\d)", "$-$", text)


def markdown(cells: Cells) -> str:
    def line(row: list[str]) -> str:
        return "| " + " | ".join(map(_markdown_text, row)) + " |"

    alignment = [":--"] + [":--" if cells.holds_words else "--:"] * (len(cells.head) - 1)
    rows = [cells.head, alignment, *cells.body, *cells.foot]
    return "\n".join([_markdown_text(cells.caption), "", *map(line, rows), ""])


def _markdown_text(text: str) -> str:
    return _one_line(text).translate(MARKDOWN_ESCAPES)


def _one_line(text: str) -> str:
    return "".join(filter(str.isprintable, " ".join(text.split())))
