"""The parts of `Game` that ask where things are: rays, regions, and what a camera sees."""
