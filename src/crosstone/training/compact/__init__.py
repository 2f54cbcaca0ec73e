"""Distilling the trained encoder into the compact tagger."""
