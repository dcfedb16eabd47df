"""The `lips` section of params.yaml."""

from pipeline.base.settings import Settings


class LipsSettings(Settings):
    check_order: bool = True  # warn where lips disagree with the order in games.csv
