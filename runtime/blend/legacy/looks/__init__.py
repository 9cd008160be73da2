"""How an old game looked: its materials, lamps and worlds, read as plain data and built again."""
