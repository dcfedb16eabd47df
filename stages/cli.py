"""The `whom` command line."""

import io
import sys

import typer

from stages.commands import (
    agreement,
    check,
    convert,
    evaluate,
    import_,
    init,
    predict,
    review,
    run,
    sweep,
    track,
)

app = typer.Typer(
    help="Who is being talked to, referred to or named in a recorded group conversation.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


@app.callback()
def _group() -> None:
    pass


for _command in (
    init,
    check,
    convert,
    import_,
    track,
    predict,
    review,
    evaluate,
    sweep,
    agreement,
    run,
):
    _command.register(app)


def main() -> None:
    from pipeline.base.errors import InputError

    if isinstance(sys.stdout, io.TextIOWrapper):
        # A terminal that cannot show a name should not end the command.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="whom")
    except InputError as error:
        for fault in error.faults:
            print(f"error: {fault}", file=sys.stderr)
        sys.exit(1)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        fix = "Check the path, its permissions and the free space."
        sys.exit(f"error: {place}{error.strerror or error}. {fix}")
