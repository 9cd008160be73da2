"""A game's sound. Voices are game state and go by ticks; the device only follows them."""
