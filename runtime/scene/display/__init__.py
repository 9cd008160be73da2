"""The temporary scene that the user watches."""

from .display import Display

__all__ = ["Display"]
