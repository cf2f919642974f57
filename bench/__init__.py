"""The benchmarks that run from Python."""
