"""The weights that `python -m benchmarks.fitting.zoning` fits."""
