"""whom.json: the release that a study's stages run, and the files that it wrote there."""

from pathlib import Path

from packaging.version import InvalidVersion, Version
from pydantic import BaseModel, ValidationError

from pipeline.base.code import text_hash
from pipeline.base.errors import refuse
from pipeline.base.files import write_json
from pipeline.base.version import VERSION

RECORD = Path("whom.json")
_FORMAT = 2  # in format 1, the study held a copy of the code


class Release(BaseModel):
    version: int = _FORMAT
    whom: str = VERSION
    files: dict[str, str] = {}  # each value starts with the file's `text_hash`

    @property
    def is_copied(self) -> bool:
        return self.version == 1

    def is_edited(self, file: Path) -> bool:
        """Whether a file is there, and is not as the release wrote it."""
        return file.is_file() and not self.files.get(file.as_posix(), "").startswith(
            text_hash(file)
        )

    def write(self, study: Path) -> None:
        write_json(study / RECORD, self.model_dump())


def read_release() -> Release | None:
    """That of the study in the working folder. A checkout has none, nor has a study of whom 0.1."""
    if not RECORD.is_file():
        return None
    try:
        release = Release.model_validate_json(RECORD.read_bytes())
        is_newer = release.version > _FORMAT or Version(release.whom) > Version(VERSION)
    except (ValidationError, InvalidVersion):
        fix = f"Put it back with `git checkout -- {RECORD}`."
        raise refuse(RECORD, "this is not as whom wrote it", fix) from None
    if is_newer:
        cause = f"this study runs whom {release.whom}, and {VERSION} is installed"
        raise refuse(RECORD, cause, f"Install whom {release.whom}.")
    return release


def check_release() -> None:
    """Another release would run most stages again, and give other results than the team's."""
    if (release := read_release()) and (release.whom != VERSION or release.is_copied):
        cause = f"this study runs whom {release.whom}, and {VERSION} is installed"
        fix = f"Install whom {release.whom}, or move the whole team on with `whom upgrade`."
        if release.is_copied:
            fix = "Run `whom upgrade` or, for the study's own copy, `python -m stages` as `whom`."
        raise refuse(RECORD, cause, fix)
