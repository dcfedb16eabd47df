"""`whom upgrade`."""

import typer


def register(app: typer.Typer) -> None:
    @app.command()
    def upgrade() -> None:
        """Bring the study in this folder to the installed whom.

        It keeps params.yaml, the poses and your edits to the code, and commits, so that git can
        undo it.
        """
        from stages.tools.upgrade import upgrade_study

        print(upgrade_study())
