"""What attention says of each player as the one whom a line is to."""

import numpy as np
from numpy.typing import NDArray

from pipeline.people.attention import Attention
from pipeline.people.lips.stretches import SpeechSpan

ATTENTION_CUES = (
    "the speaker attends to them as the line starts",
    "the speaker attends to them during it",
    "they attend to the speaker during it",
    "the others attend to them as it starts",
    "the others attend to them just after it",
)
_FLOOR = 0.1  # A glance says more than a longer look adds, so chances count by their logarithm.


def attention_cues(attention: Attention, line: SpeechSpan, until: float) -> NDArray[np.float32]:
    """(player, cue): 0 is the listeners' mean, and all that an untrusted recording gives."""
    spans = (line.start - 0.4, line.start + 0.6), (line.start, line.end), (line.end, line.end + 1.2)
    start, during, after = (np.nan_to_num(attention.mean(*span, until)) for span in spans)
    listens = np.arange(len(start)) != line.speaker
    others = (each[listens].sum(0) / max(len(start) - 2, 1) for each in (start, after))
    chances = [start[line.speaker], during[line.speaker], during[:, line.speaker], *others]
    cues = np.log(np.stack(chances, 1) + _FLOOR)
    cues = (cues - cues[listens].mean(0)) * listens[:, None]
    return (cues * attention.trust_at(line.start)).astype(np.float32)
