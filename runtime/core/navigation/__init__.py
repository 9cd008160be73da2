"""Where agents can walk, the shortest ways across it, and how a crowd follows them."""
