"""Sets finished runs side by side in a report."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from zoo.evaluation.standings import Standings
from zoo.registry import Registry
from zoo.reporting.page import PAGE, check_report, write_report
from zoo.results.folder import INFO
from zoo.storage.cache import cache_lease
from zoo.tracking.history import fetch_result


@cache_lease()
def report(runs: Iterable[str | Path], out: str | Path = PAGE, figures: str | None = None) -> Path:
    """Compare finished runs on the test cases that they share, in one HTML file.

    The page needs no network and no other file. Its tables are also written as CSV, in a folder
    beside it whose name ends in `-files`.

    Args:
        runs: run ids, strategies' result folders, or whole output folders of `run`.
        out: the page to write, or a folder in which to write report.html.
        figures: png, svg or pdf, to save every figure as a file too.

    Returns:
        The page's path.

    Raises:
        ZooError: if a run is not found, if the runs have different test storms, labels or
            averaging periods, or if a file that zoo did not write is in the way.

    Example:
        ```python
        zoo.run("quick", "simulated", out="usual")
        zoo.run("quick", "simulated", out="small", settings={"quick.trees": 20})
        zoo.report(["usual", "small"], "comparison.html")
        ```
    """
    sources: list[Any] = []
    for each in [runs] if isinstance(runs, str | Path) else runs:
        inside = [] if (Path(each) / INFO).exists() else sorted(Path(each).glob(f"[!.]*/{INFO}"))
        sources += [file.parent for file in inside] or [each]
    page = Path(out) if Path(out).suffix.lower() in (".html", ".htm") else Path(out) / PAGE
    check_report(page, figures)
    results = [fetch_result(source) for source in dict.fromkeys(map(str, sources))]
    return write_report(Standings(results, Registry().catalogue), page, figures)
