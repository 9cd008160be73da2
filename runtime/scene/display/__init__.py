"""The temporary scene that the user watches."""
