"""One module for each name of `--only`. Its `measure(run)` yields the rows."""
