"""`whom push-check`."""

from pathlib import Path


def push_check() -> None:
    """List the faces, voices and names that a push of this study would send.

    It fails if there is a key to pseudonyms, a voice, or a face that identities.share_faces
    does not ask for.
    """
    from pipeline.base.errors import Fault, raise_if_any
    from stages import layout
    from stages.params import load_params
    from stages.tools.push_check import FACES, KEY, as_text, personal_files

    found = personal_files(Path.cwd())
    print(as_text(found))
    asked = load_params().identities.share_faces
    faults = []
    for sent in sorted(sent for sent in found if sent.holds == FACES or sent.what == KEY):
        if not Path(sent.place).is_relative_to(layout.IDENTITIES):
            fix = "To keep them here, see docs/sharing.md."
        elif asked:
            continue
        else:
            fix = "Run `dvc repro identities` first; in an older study, `whom upgrade`."
        faults.append(Fault(sent.place, f"`{sent.command}` would send {sent.what}", fix))
    raise_if_any(faults)
