"""The 3D views while they show a game, and putting them back afterwards."""
