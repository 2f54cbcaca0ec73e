"""The default recipe and what it yields: calibration, class shares, cascade, loading."""
