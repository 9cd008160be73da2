"""Temporary copies of the user's data-blocks, and the scenes that hold them."""
