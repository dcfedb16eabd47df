"""From a recording to a model's examples: windows, image features, and the one path."""
