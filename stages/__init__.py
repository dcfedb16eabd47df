"""One thin module per DVC stage, and the `whom` command line."""

from importlib.util import find_spec
from pathlib import Path

# Many projects have packages of these names, and Python takes the first that it finds.
PACKAGES_BESIDE = ("pipeline", "models")


def _refuse_shadows() -> None:
    for name in PACKAGES_BESIDE:
        found = getattr(find_spec(name), "origin", None)
        if found and Path(found).parent.resolve() != Path(__path__[0]).with_name(name).resolve():
            raise ImportError(
                f"{found} shadows whom's own package `{name}`. Rename yours, start Python in "
                "another folder, or give whom an environment of its own."
            )


_refuse_shadows()
