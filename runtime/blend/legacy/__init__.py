"""Carries the game data of BGE and UPBGE files over into Playgraph's settings."""
