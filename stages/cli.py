"""The `whom` command line."""

import importlib
import io
import os
import pkgutil
import sys
from typing import Annotated

import typer

from pipeline.base.version import VERSION
from stages import commands

# As `whom --help` lists them: in the order of use, then any others.
_FIRST = (
    *("predict", "review", "network", "spot_check", "transcribe", "track", "convert", "check"),
    *("import_", "init", "evaluate", "sweep", "push_check", "upgrade", "fetch_models"),
)

app = typer.Typer(
    help="Who is being talked to, referred to or named in a recorded group conversation.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"whom {VERSION}")
        raise typer.Exit


@app.callback()
def _group(
    version: Annotated[
        bool,
        typer.Option(
            "--version", help="Print the version.", callback=_print_version, is_eager=True
        ),
    ] = False,
) -> None:
    pass


_names = [module.name for module in pkgutil.iter_modules(commands.__path__)]
for _name in dict.fromkeys([*filter(_names.__contains__, _FIRST), *_names]):
    importlib.import_module(f"{commands.__name__}.{_name}").register(app)


def main() -> None:
    from pipeline.base.errors import InputError

    _prepare_stdout()
    try:
        try:
            app(prog_name="whom")
        finally:
            _flush_stdout()
    except InputError as error:
        for fault in error.faults:
            print(f"error: {fault}", file=sys.stderr)
        sys.exit(1)
    except OSError as error:
        from pipeline.base.files import os_fault

        sys.exit(f"error: {os_fault(error)}")


def _prepare_stdout() -> None:
    if not isinstance(sys.stdout, io.TextIOWrapper):
        return
    if isinstance(sys.stdout.buffer, io.FileIO):
        # With PYTHONUNBUFFERED, a write that fits only in part is cut short with no error.
        buffered = io.BufferedWriter(io.FileIO(sys.stdout.fileno(), "w", closefd=False))
        sys.stdout = io.TextIOWrapper(buffered, sys.stdout.encoding, line_buffering=True)
    # A terminal that cannot show a name should not end the command.
    sys.stdout.reconfigure(errors="backslashreplace")


def _flush_stdout() -> None:
    try:
        if sys.stdout:
            sys.stdout.flush()
    except OSError as error:
        # Python would try again at exit, and print an error of its own.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):  # The reader, such as `head`, has seen enough.
            sys.exit(1)
        raise OSError(error.errno, error.strerror, "standard output") from None
