"""Generated sample data and simulated workers, for `dropturk demo` and the benchmarks."""
