"""Measurements behind the docs. Each module runs as `python -m benchmarks.NAME DATASET`."""
