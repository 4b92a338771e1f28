"""The weights that `python -m benchmarks.fitting.documents` fits."""
