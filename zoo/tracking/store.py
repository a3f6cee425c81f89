"""Opens the MLflow store: MLFLOW_TRACKING_URI if set, and otherwise SQLite under ZOO_HOME."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock

from zoo.base.credentials import without_credentials
from zoo.base.errors import ZooError
from zoo.base.files import store_folder
from zoo.storage.database import ensure_database, sqlite_uri
from zoo.tracking.abandoned import close_abandoned
from zoo.tracking.patience import PATIENCE_SECONDS, WatchedClient, answer_within
from zoo.tracking.relocation import artifact_root, relocate

STRATEGIES, STAGES, TRIALS = "cyclone-zoo", "cyclone-zoo stages", "cyclone-zoo tuning"
MODELS = "cyclone-zoo models"
EXPERIMENTS = (STRATEGIES, STAGES, TRIALS, MODELS)
EXPERIMENT_KIND = ("mlflow.experimentKind", "custom_model_development")
PROGRESS = "progress"  # a tag, named as its column should be headed
LOCK_SECONDS = 120
FILLED_TABLES = ("experiments", "runs", "registered_models")  # a new store has one experiment
SERVERS, DATABASE_SERVERS = ("http", "databricks"), ("postgresql", "mysql", "mssql")
ENVIRONMENT = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "DO_NOT_TRACK": "true",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "1",
    "MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR": "1",
    "MLFLOW_LOGGING_LEVEL": "ERROR",
}


def tracking_uri() -> str:
    """The store's address, for MLflow's own API. The store first follows any move of ZOO_HOME.

    Returns:
        MLFLOW_TRACKING_URI if that is set, and otherwise that of the SQLite file under ZOO_HOME.

    Raises:
        ZooError: if that file is damaged.

    Example:
        ```python
        import mlflow

        import zoo

        run_id = zoo.run("quick", "simulated").results["quick"].run_id
        mlflow.set_tracking_uri(zoo.tracking_uri())
        print(mlflow.get_run(run_id).data.metrics["test_rmse"])
        ```
    """
    if file := _sqlite_file():
        relocate(file, EXPERIMENTS)
    return _address()


def _address() -> str:
    return os.environ.get("MLFLOW_TRACKING_URI") or sqlite_uri(own_file())


def own_file() -> Path:
    return store_folder() / "mlflow.db"


def uses_own_file() -> bool:
    return _address() == sqlite_uri(own_file())


def _sqlite_file() -> Path | None:
    if uses_own_file():
        return own_file()
    named = re.fullmatch(r"sqlite:///(?!:memory:)([^?%]+)", _address())
    return Path(named[1]).resolve() if named else None


def redacted(text: object) -> str:
    """Without credentials, nor the store's own password wherever it appears."""
    text = without_credentials(text)
    password = re.search(r"://[^:/]*:(.+)@", _address())
    return text.replace(password[1], "***") if password else text


def quieten() -> None:
    for name, value in ENVIRONMENT.items():
        os.environ.setdefault(name, value)


def import_mlflow() -> Any:
    quieten()
    import mlflow

    return mlflow


def store_lock(name: str = "mlflow") -> FileLock:
    """Keeps two processes of this home from making the same thing."""
    return FileLock(store_folder() / f"{name}.lock", LOCK_SECONDS)


@contextmanager
def client() -> Iterator[Any]:
    """An MlflowClient. Whatever goes wrong with it becomes a message free of credentials."""
    opened = open_client()
    with in_words():
        yield opened


def open_client(patience_seconds: float = PATIENCE_SECONDS) -> Any:
    """Also ends abandoned runs. A server has `patience_seconds` to give its first answer."""
    advice = ""
    if os.environ.get("MLFLOW_TRACKING_URI"):
        advice = (
            ". Set MLFLOW_TRACKING_URI to a server that is running or to sqlite:///FILE, or unset"
            " it to use the store under ZOO_HOME"
        )
    with in_words(advice):
        opened = _open(patience_seconds)
        close_abandoned(opened, EXPERIMENTS)
    return opened


@contextmanager
def in_words(advice: str = "") -> Iterator[None]:
    try:
        yield
    except ZooError:
        raise
    except Exception as error:
        message = redacted(error).partition("[SQL:")[0]
        cause = " ".join(message.split()).rstrip(".") or type(error).__name__
        raise ZooError(f"the MLflow store at {redacted(_address())}: {cause}{advice}") from None


def _open(patience_seconds: float) -> Any:
    mlflow = import_mlflow()
    store_folder().mkdir(parents=True, exist_ok=True)
    file = _sqlite_file()
    # A file that the user named may be some other program's, so it is never mended.
    if file and (file == own_file() or not file.exists()):
        ensure_database(file, _create, FILLED_TABLES)
    uri = tracking_uri()
    if uri.startswith(SERVERS):
        remote = mlflow.MlflowClient(uri, uri)

        def ping() -> None:
            remote.get_experiment_by_name(STRATEGIES)

        answer_within(patience_seconds, ping)
        return WatchedClient(remote, ping)
    if uri.startswith(DATABASE_SERVERS):  # MLflow would go on trying to connect for minutes
        import sqlalchemy

        engine = sqlalchemy.create_engine(uri, poolclass=sqlalchemy.NullPool)
        answer_within(patience_seconds, lambda: engine.connect().close())
    with store_lock():  # it may make the tables
        return mlflow.MlflowClient(uri, uri)


def _create(uri: str) -> None:
    from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore

    SqlAlchemyStore(uri, artifact_root().as_uri()).engine.dispose()


def experiment_id(opened: Any, name: str) -> str:
    experiment = opened.get_experiment_by_name(name)
    if experiment and experiment.lifecycle_stage != "deleted":
        return str(experiment.experiment_id)
    with store_lock():
        if experiment := opened.get_experiment_by_name(name):
            if experiment.lifecycle_stage == "deleted":
                opened.restore_experiment(experiment.experiment_id)
            return str(experiment.experiment_id)
        location = None if _address().startswith(SERVERS) else artifact_root().as_uri()
        return str(opened.create_experiment(name, location, dict([EXPERIMENT_KIND])))
