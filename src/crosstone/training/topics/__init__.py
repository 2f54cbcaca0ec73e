"""The corpus of themes, and what ships for themes and aspects: maps, tokens and fixed texts."""
