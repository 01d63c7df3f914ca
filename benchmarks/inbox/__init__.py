"""Endurance and cost of `docroute watch`. See docs/benchmarks.md."""
