"""From a recording to lines: who speaks when, and what they say."""
