"""What a file would play, told without running any of it."""
