"""The `whom` command line."""

import gc
import importlib
import io
import os
import pkgutil
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperGroup
from typer.main import get_group

from pipeline.base.version import VERSION
from stages import commands

# As `whom --help` lists them: in the order of use, then any others.
_FIRST = (
    *("predict", "review", "network", "spot_check", "transcribe", "track", "convert", "check"),
    *("import_", "init", "evaluate", "sweep", "push_check", "upgrade", "fetch_models"),
)


class _Commands(TyperGroup):
    """Imports only the command that is run, and all of them for `--help` or a mistyped name."""

    def list_commands(self, ctx: Any) -> list[str]:
        modules = _modules()
        return self._load(*dict.fromkeys([*filter(modules.__contains__, _FIRST), *modules]))

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in self.commands:
            named = [name for name in _modules() if name.strip("_").replace("_", "-") == cmd_name]
            self._load(*named or _modules())
        return self.commands.get(cmd_name)

    def _load(self, *modules: str) -> list[str]:
        names: list[str] = []
        for module in modules:
            own = typer.Typer(add_completion=False, rich_markup_mode=None)
            command = getattr(importlib.import_module(f"{commands.__name__}.{module}"), module)
            if isinstance(command, typer.Typer):
                own.add_typer(command)
            else:
                own.command(hidden=module == "run")(command)  # only dvc.yaml calls `run`
            found = get_group(own).commands
            self.commands.update(found)
            names += found
        return names


def _modules() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(commands.__path__)]


app = typer.Typer(
    cls=_Commands,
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


def main() -> None:
    from pipeline.base.errors import InputError

    # Imports and tables make millions of objects that last. By default, Python scans them often.
    gc.set_threshold(100_000)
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
