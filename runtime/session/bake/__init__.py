"""Baking: turning a play into ordinary keyframes, in a scene of its own."""
