"""The benchmark: `make bench`, or `make bench BENCH_FLAGS=--help`."""
