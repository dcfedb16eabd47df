"""What every kind of model shares: card, settings, devices, batching, the language model."""
