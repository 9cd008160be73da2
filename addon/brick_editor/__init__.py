"""The node editor for logic bricks."""
