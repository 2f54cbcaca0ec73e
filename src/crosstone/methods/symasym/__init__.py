"""SymAsym: symmetry- and asymmetry-aware adaptation from several sources, and its baselines."""
