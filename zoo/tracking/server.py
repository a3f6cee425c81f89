"""MLflow's own web application, with the settings that a fresh browser should have.

MLflow keeps these in the browser and has no option for them. Without them a click on a run leads
to its GenAI pages, and its assistant takes a quarter of the window.
"""

import importlib
import json
import sys
import warnings
from pathlib import Path

from zoo.tracking.relocation import artifact_root
from zoo.tracking.store import tracking_uri

BROWSER_DEFAULTS = {
    "mlflow.workflowType_v1": "machine_learning",
    "mlflow.assistant.fab.autoOpenedOnFirstLoad_v1": True,
}
SCRIPT = """<script>
if (!location.hash) history.replaceState(null, "", {page});
for (const [key, value] of Object.entries({defaults}))
  if (localStorage.getItem(key) === null) localStorage.setItem(key, JSON.stringify(value));
</script>"""


def serve(host: str, port: int, page: str) -> None:
    """Over the store that MLFLOW_TRACKING_URI names. The bare address leads to `page`."""
    import flask
    import uvicorn  # before MLflow's server, which only then guards against other sites' requests

    with warnings.catch_warnings(action="ignore"):  # of deprecations within MLflow
        from mlflow.server import app as pages
        from mlflow.server.fastapi_app import app
        from mlflow.server.handlers import initialize_backend_stores

    _settle_optional_import("mlflow.server.auth")
    uri = tracking_uri()
    initialize_backend_stores(uri, uri, artifact_root().as_uri())
    script = SCRIPT.format(page=json.dumps(page), defaults=json.dumps(BROWSER_DEFAULTS))
    index = Path(pages.static_folder, "index.html").read_text().replace("<head>", f"<head>{script}")
    pages.before_request(lambda: index if flask.request.path == "/" else None)
    # A line for each request would soon push the address off the screen.
    uvicorn.run(app, host=host, port=port, log_level="warning")


def _settle_optional_import(module: str) -> None:
    """MLflow tries again at each search, and other requests then trip on the half-loaded module."""
    try:
        importlib.import_module(module)
    except ImportError:
        sys.modules[module] = None  # type: ignore[assignment]


if __name__ == "__main__":
    serve(sys.argv[1], int(sys.argv[2]), sys.argv[3])
