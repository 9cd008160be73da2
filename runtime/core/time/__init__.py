"""The fixed time step."""
