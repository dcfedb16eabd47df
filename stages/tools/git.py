"""git, for the commands that make and change a study."""

import os
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path

from pipeline.base.errors import refuse, warn


class Git:
    def __init__(self, folder: Path, variables: Mapping[str, str] | None = None) -> None:
        if not shutil.which("git"):
            raise refuse("git", "it is not on the PATH, and DVC needs it", "Install git.")
        self._folder, self._variables = folder, dict(variables or {})

    def __call__(self, *arguments: str | Path, stdin: str = "") -> str:
        done = self.attempt(*arguments, stdin=stdin)
        if done.returncode:
            cause = f"it failed: {(done.stderr or done.stdout).strip()}"
            raise refuse(f"git {arguments[0]}", cause, "Mend that, and try again.")
        return done.stdout.rstrip("\r\n")

    def attempt(self, *arguments: str | Path, stdin: str = "") -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            ["git", *arguments],
            cwd=self._folder,
            env=os.environ | self._variables,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="surrogateescape",
        )

    def names(self, command: str, *arguments: str | Path) -> list[str]:
        """The files that a command lists, unquoted."""
        return [name for name in self(command, "-z", *arguments).split("\0") if name]

    def with_variables(self, **variables: str) -> "Git":
        return Git(self._folder, self._variables | variables)

    def able_to_commit(self, stand_in: str) -> "Git":
        """With `stand_in` as the author, where the user has not told git who they are."""
        if self.attempt("var", "GIT_AUTHOR_IDENT").returncode == 0:
            return self
        warn(f"git has no user.name and user.email, so the commit is by `{stand_in}`.")
        identity = {"NAME": stand_in, "EMAIL": "whom@localhost"}
        roles = ("AUTHOR", "COMMITTER")
        return self.with_variables(
            **{f"GIT_{role}_{key}": value for role in roles for key, value in identity.items()}
        )
