"""Driving a game from a test."""
