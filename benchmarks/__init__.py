"""Run each from the repository's root: python -m benchmarks.NAME. docs/performance.md has the figures."""
