"""Turning a play into keyframes, and into a picture."""
