"""`whom upgrade`."""


def upgrade() -> None:
    """Bring the study in this folder to the installed whom.

    It keeps params.yaml and the poses, and commits, so that git can undo it. A study that has
    edited its copy of an earlier whom is left as it is.
    """
    from stages.tools.upgrade import upgrade_study

    print(upgrade_study())
