"""Grouping made-up voiceprints into speakers."""

from dataclasses import replace

import numpy as np

from pipeline.talk.speech.sound import TICK
from pipeline.talk.speech.speakers import Stretch, Voice, speaker_activity

TICKS = 100


def direction(degrees):
    return np.float32([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])


def one_after_another(degrees):
    speaking = np.ones(TICKS, np.float16)
    voices = [[Voice(n * TICKS, speaking, 2.0, direction(d))] for n, d in enumerate(degrees)]
    return voices, len(voices) * TICKS * TICK


def test_one_odd_sentence_is_no_new_speaker_but_several_are():
    # At 36 degrees, the cosine is 0.81.
    assert speaker_activity(*one_after_another([0] * 8 + [36] * 4), None).shape[1] == 1
    assert speaker_activity(*one_after_another([0] * 8 + [36] * 8), None).shape[1] == 2


def test_a_stretch_after_a_pause_goes_to_whom_it_sounds_like():
    voices, duration = one_after_another([0] * 6 + [80] * 6)
    stretches = Stretch(slice(0, 40), direction(42)), Stretch(slice(70, 100), direction(75))
    voices[0][0] = replace(voices[0][0], stretches=stretches)
    speaker = speaker_activity(voices, duration, 2).argmax(1)
    assert speaker[20] == speaker[TICKS] != speaker[80] == speaker[-1]
