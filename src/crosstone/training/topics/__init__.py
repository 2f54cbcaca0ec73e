"""The corpus of themes, and the maps of `encoders.topics` that are fitted to it."""
