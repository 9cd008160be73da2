"""One running scene."""
