"""The Components and Game Properties panels, and their operators."""
