"""Timings beside peer libraries. Run `python -m benchmarks --help`."""
