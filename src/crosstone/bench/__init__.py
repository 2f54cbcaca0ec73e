"""Benchmarks: public data sets, the protocols run on them, and the tables that result."""
