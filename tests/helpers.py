import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent


def lacking(what):
    """End a test that lacks its data, a model or a program: a skip, but in CI a failure."""
    if os.environ.get("CI", "").lower() in ("true", "1"):
        pytest.fail(f"needs {what}", pytrace=False)
    pytest.skip(f"needs {what}")


def run(*command, cwd=None, check=True, env=None):
    """Run a program with this Python's scripts first on the PATH, as in an activated .venv."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    result = subprocess.run(
        [str(part) for part in command],
        cwd=cwd,
        env=os.environ | {"PATH": path} | (env or {}),
        capture_output=True,
        text=True,
    )
    assert "Traceback" not in result.stderr, result.stderr
    assert not check or result.returncode == 0, result.stdout + result.stderr
    return result


def whom(*arguments, **options):
    return run("whom", *arguments, **options)
