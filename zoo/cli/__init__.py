"""The `zoo` command. Each subcommand is a thin call of a public function."""

import atexit
import gc
import logging
import os
import signal
import sys

import click

from zoo.base.errors import ZooError
from zoo.cli import applying, browsing, data, fitting, history, watching


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="cyclone-zoo")
def cli() -> None:
    """Estimate tropical cyclone intensity from infrared images. Start with `zoo demo`."""


for module in (applying, browsing, data, fitting, history, watching):
    for command in module.COMMANDS:
        cli.add_command(command)


def main() -> None:
    # Imports make many objects that all stay, and collecting among them is a tenth of a short run.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    # Idle OpenMP threads should soon yield their core to any other run.
    os.environ.setdefault("GOMP_SPINCOUNT", "3000")
    # No Python process that a library starts may import from the working folder.
    os.environ["PYTHONSAFEPATH"] = "1"
    logger = logging.getLogger("zoo")
    logger.addHandler(logging.StreamHandler())
    logger.setLevel(logging.INFO)
    logger.propagate = False
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        sys.exit(cli(standalone_mode=False) or 0)
    except click.ClickException as error:
        error.show()
        sys.exit(2)
    except click.Abort:
        _fail("interrupted; the same command carries on from here", 130)
    except ZooError as error:
        _fail(f"error: {error}", 2)
    except OSError as error:
        _fail(
            f"error: {error.strerror or error}" + (f": {error.filename}" if error.filename else ""),
            2,
        )


def _fail(message: str, status: int) -> None:
    click.echo(message, err=True)
    sys.exit(status)
