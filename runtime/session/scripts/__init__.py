"""Finding a game's scripts, importing them for one play, and reading them without running them."""
