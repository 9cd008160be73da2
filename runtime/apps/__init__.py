"""What is built on the public API: the command, tests, demos and benchmarks."""
