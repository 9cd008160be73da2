"""Turning a play into ordinary keyframes, in a scene of its own."""

from .baker import Baker

__all__ = ["Baker"]
