"""The editor as the host of a game: the Play operator, its input, and its autosaves."""
