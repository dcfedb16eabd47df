"""Data: from a corpus on disk to the tables that models read, and the pages that people read."""

import os

# These libraries report to their makers unless they are told not to before they are imported.
# Every way into whom passes through this file, and child processes inherit the variables.
_NO_REPORTS = (
    "ORT_DISABLE_TELEMETRY",
    "HF_HUB_DISABLE_TELEMETRY",
    "DVC_NO_ANALYTICS",
    "DVC_STUDIO_OFFLINE",
)
for _variable in _NO_REPORTS:
    os.environ.setdefault(_variable, "1")
