"""Commands that are more than a call: studies, sweeps and tracking one video."""
