"""Puts a model in MLflow's registry, ready to be served."""

import shutil
import tempfile
from pathlib import Path

from zoo.base.errors import ZooError
from zoo.registry import Registry
from zoo.results.folder import MODEL
from zoo.storage.cache import cache_lease
from zoo.tracking.history import register_version, run_of
from zoo.tracking.recorder import record_model
from zoo.tracking.serving import describe_for_serving
from zoo.workflows.models import is_tracked, load_model


@cache_lease()
def promote(
    run_id: str | Path, name: str, alias: str = "champion", registry: Registry | None = None
) -> str:
    """Register a model as a new version of `name`, ready to be served.

    Args:
        run_id: a run's id, a shipped model's name, a model's folder or a models:/ URI.
        name: in the registry.
        alias: moves to the new version.
        registry: by default the bundled one, with the working folder's.

    Returns:
        Its address, models:/NAME@ALIAS, which `estimate` and MLflow both take.

    Raises:
        ZooError: if the model does not load, or the store cannot be written.

    Example:
        ```python
        import zoo

        run_id = zoo.run("quick", "simulated").results["quick"].run_id
        print(zoo.promote(run_id, "my-model"))
        ```
    """
    registry = registry or Registry()
    model = load_model(run_id, registry)
    if not model.folder:
        raise ZooError(f"'{run_id}' has no saved model: `zoo run` it, and promote that run")
    is_run = is_tracked(str(run_id), registry)
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary, MODEL)
        folder.mkdir()
        if not is_run:
            shutil.copytree(model.folder, folder, dirs_exist_ok=True)
        describe_for_serving(model, registry, folder)
        run = run_of(str(run_id)) if is_run else record_model(model.name)
        return register_version(run, folder, name, alias)
