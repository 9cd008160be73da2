"""Followers and camera controllers."""
