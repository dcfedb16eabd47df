"""Model files that their makers publish inside a wheel, which is unpacked and never installed."""

import os
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from pipeline.base.errors import notice, refuse, shell_line
from pipeline.base.files import atomic_file, content_hash, copy_file, remove_partial_files
from pipeline.base.hub import OFFLINE_FIX

# One platform's wheel serves everywhere, as only data is taken from it.
_PLATFORM, _PYTHON = "manylinux_2_28_x86_64", (3, 11)


@dataclass(frozen=True)
class WheelFiles:
    title: str  # for messages, such as "the pose models"
    requirement: str
    megabytes: int  # of the wheel
    sha256: Mapping[str, str]  # by file name
    setting: str  # the key of local.yaml that names a folder in place of the download

    def folder(self, chosen: Path | None) -> Path:
        """The folder with the checked files: the user's own, or the cache, filled if need be."""
        folder = chosen or user_cache_path("whom") / self.setting.replace("_", "-")
        if chosen is None and self._faulty(folder):
            folder.mkdir(parents=True, exist_ok=True)
            with FileLock(folder / "download.lock"):
                if self._faulty(folder):
                    self._download(folder)
        if faulty := self._faulty(folder):
            fix = f"Where there is a network, run `{shell_line('whom fetch-models', folder)}`."
            raise refuse(folder, f"missing or altered: {', '.join(faulty)}", fix)
        return folder

    def copy_into(self, models: Path) -> None:
        for name in self._faulty(models):
            copy_file(self.folder(None) / name, models / name)

    def _faulty(self, folder: Path) -> list[str]:
        return [
            name
            for name, digest in self.sha256.items()
            if not (folder / name).is_file() or content_hash(folder / name) != digest
        ]

    def _download(self, folder: Path) -> None:
        notice(f"Downloading {self.title} ({self.megabytes} MB, once) to {folder}")
        remove_partial_files(folder)
        with tempfile.TemporaryDirectory() as scratch:
            # Where there is a pip, it knows this site's mirror and certificates.
            download = _with_pip if find_spec("pip") else _without_pip
            try:
                wheel = download(self.requirement, scratch)
            except ConnectionError as error:
                cause = f"{self.title} could not be downloaded ({error})"
                raise refuse(folder, cause, OFFLINE_FIX) from None
            with zipfile.ZipFile(wheel) as archive:
                for member in archive.namelist():
                    if (name := member.rpartition("/")[2]) in self.sha256:
                        with atomic_file(folder / name) as partial:
                            partial.write_bytes(archive.read(member))


def _with_pip(requirement: str, folder: str) -> Path:
    command = [sys.executable, "-m", "pip", "download", requirement, "--dest", folder]
    command += ["--platform", _PLATFORM, "--python-version", ".".join(map(str, _PYTHON))]
    command += ["--no-deps", "--only-binary", ":all:"]
    command += ["--quiet", "--no-input", "--disable-pip-version-check"]
    result = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if result.returncode:
        raise ConnectionError(result.stderr.strip().rpartition("\n")[2])
    return next(Path(folder).glob("*.whl"))


def _without_pip(requirement: str, folder: str) -> Path:
    from httpx2 import HTTPError
    from unearth import PackageFinder, TargetPython, UnpackError

    finder = PackageFinder(
        index_urls=os.environ.get("PIP_INDEX_URL", "").split(),
        target_python=TargetPython(_PYTHON, ["cp311"], "cp", [_PLATFORM]),
        only_binary=[":all:"],
    )
    try:
        if (package := finder.find_best_match(requirement).best) is None:
            raise ConnectionError(f"no package index with {requirement} is in reach")
        return finder.download(package.link, folder)
    except (HTTPError, UnpackError) as error:
        raise ConnectionError(str(error)) from None
