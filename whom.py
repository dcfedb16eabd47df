"""Who is being talked to, referred to or named in a recorded group conversation.

`whom.predict("meeting.vtt")` gives the answers, and `whom.network(answers)` counts them.
"""

# Importing it checks that nothing shadows whom's other two packages.
import stages

if not hasattr(stages, "PACKAGES_BESIDE"):
    raise ImportError(
        f"{stages.__file__} shadows whom's own package `stages`. Rename it, or start Python in "
        "another folder."
    )

from pipeline.base.errors import InputError
from pipeline.base.version import VERSION
from pipeline.results.networks.run import network
from stages.api import predict

__all__ = ["InputError", "network", "predict"]
__version__ = VERSION
