"""Checking the user's AlphaPose install. It hangs on a missing file, so that is found out first."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from pipeline.base.errors import Fault, notice, raise_if_any, refuse
from pipeline.base.files import content_hash, fingerprint
from pipeline.base.machine import Machine

SCRIPT = Path("scripts/demo_inference.py")
_DETECTOR = Path("detector/yolo/data/yolov3-spp.weights")
_TRACKER_CONFIG = Path("trackers/tracker_cfg.py")
_TRACKER_FOLDER = Path("trackers/weights")
_TRACKER_WEIGHTS = re.compile(
    r"""^cfg\.loadmodel\s*=\s*(["'])([^"'\n]+)\1\s*(#.*)?$""", re.MULTILINE
)
# These networks load torchvision's ResNet of their own depth before their checkpoint.
_STARTS_FROM_RESNET = re.compile(r"""^\s+TYPE:\s*["']?(FastPose|SimplePose)""", re.MULTILINE)
_RESNET_DEPTH = re.compile(r"^\s+NUM_LAYERS:\s*(\d+)", re.MULTILINE)
_DOWNLOAD = "Download it as AlphaPose's docs/INSTALL.md and trackers/README.md say"


def weights_fingerprint(machine: Machine) -> str | None:
    """Of the config and the checkpoint, wherever they lie; None where they are not installed."""
    if machine.alphapose_root is None:
        return None
    files = config_and_checkpoint(machine.alphapose_root, machine)
    if not all(file.is_file() for file in files):
        return None
    return fingerprint([content_hash(file) for file in files])


def config_and_checkpoint(root: Path, machine: Machine) -> list[Path]:
    paths = machine.alphapose_config, machine.alphapose_checkpoint
    return [root / path.expanduser() for path in paths]


def python_of(machine: Machine) -> Path | None:
    found = shutil.which(Path(machine.alphapose_python).expanduser())
    return Path(found).absolute() if found else None


def environment(root: Path, machine: Machine) -> dict[str, str]:
    search_path = os.pathsep.join(filter(None, [str(root), os.environ.get("PYTHONPATH")]))
    variables = os.environ | {"PYTHONPATH": search_path, "PYTHONUNBUFFERED": "1"}
    if machine.alphapose_gpus == "-1":
        variables["CUDA_VISIBLE_DEVICES"] = ""  # its tracker crashes on the CPU if it sees a GPU
    return variables


def check_install(machine: Machine) -> Path:
    """AlphaPose's folder, once everything that it will load is in place."""
    root = machine.alphapose_root
    install = (
        "Install github.com/MVIG-SJTU/AlphaPose and name its folder as alphapose_root in "
        "local.yaml (or WHOM_ALPHAPOSE_ROOT), or set pose.backend to builtin."
    )
    if root is None:
        raise refuse("local.yaml", "a video needs AlphaPose, and no install is named", install)
    if not (root / SCRIPT).is_file():
        raise refuse(root, f"this is not an AlphaPose install: it has no {SCRIPT}", install)
    if os.name != "posix":
        fix = "Run it yourself and put its results in the corpus's poses/ folder, or use WSL."
        raise refuse(root, "whom cannot start AlphaPose on Windows", fix)
    raise_if_any(_missing_parts(root, machine))
    _fetch_resnet(root, machine)
    return root


def _missing_parts(root: Path, machine: Machine) -> Iterator[Fault]:
    config, checkpoint = config_and_checkpoint(root, machine)
    fixes = {
        config: "Correct alphapose_config in local.yaml.",
        checkpoint: f"{_DOWNLOAD}, or correct alphapose_checkpoint in local.yaml.",
        root / _DETECTOR: f"{_DOWNLOAD}.",
    }
    if named := _TRACKER_WEIGHTS.findall(_text_of(root / _TRACKER_CONFIG)):
        fixes[root / named[-1][1]] = f"{_DOWNLOAD}, under the name that {_TRACKER_CONFIG} gives."
    elif not any((root / _TRACKER_FOLDER).glob("*.pth")):  # the name is worked out by code
        yield Fault(root / _TRACKER_FOLDER, "the tracker's .pth file is missing", f"{_DOWNLOAD}.")
    for file, fix in fixes.items():
        if not file.is_file() or not file.stat().st_size:
            yield Fault(file, "AlphaPose needs this file, which is missing or empty", fix)
    if python_of(machine) is None:
        fix = "Name the Python of AlphaPose's environment as alphapose_python in local.yaml."
        yield Fault(machine.alphapose_python, "there is no such program", fix)


def _fetch_resnet(root: Path, machine: Machine) -> None:
    """Make the download that AlphaPose would, before a video has been converted for it."""
    config = _text_of(config_and_checkpoint(root, machine)[0])
    depth = _RESNET_DEPTH.search(config)
    if not (depth and _STARTS_FROM_RESNET.search(config)):
        return
    name, cache = f"resnet{depth[1]}", Path(os.environ.get("XDG_CACHE_HOME", "~/.cache"), "torch")
    folder = Path(os.environ.get("TORCH_HOME", cache)).expanduser() / "hub" / "checkpoints"
    # Before version 1.6, torch kept its downloads one level up.
    if any(any(place.glob(f"{name}-*.pth")) for place in (folder, folder.parents[1] / folder.name)):
        return
    notice(f"Downloading torchvision's {name}, which AlphaPose needs, to {folder}")
    code = f"import torchvision.models as models; models.{name}(pretrained=True)"
    try:
        result = subprocess.run(
            [str(python_of(machine)), "-c", code],
            cwd=root,
            env=environment(root, machine),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=machine.alphapose_timeout,
        )
    except subprocess.TimeoutExpired:
        said = f"it took more than {machine.alphapose_timeout:g} s"
    else:
        if result.returncode == 0:
            return
        said = result.stderr.strip().rpartition("\n")[2]
    if said.startswith(("ModuleNotFoundError", "ImportError")):
        fix = "Name the Python of AlphaPose's environment as alphapose_python in local.yaml."
        raise refuse(machine.alphapose_python, f"it cannot import torchvision ({said})", fix)
    cause = f"AlphaPose needs torchvision's {name} here, and it could not be downloaded ({said})"
    fix = (
        f'Where there is a network, run `python -c "{code}"` and copy {name}-*.pth to this folder.'
    )
    raise refuse(folder, cause, fix)


def _text_of(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace") if path.is_file() else ""
