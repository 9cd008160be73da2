"""Everything that needs no window. Private: the public names are those of the root package."""
