"""Labelled sources and an unlabelled target to a classifier: SymAsym, ASM and baselines."""
