"""The `bge` API, as an adapter over a session. Its names are BGE's, so not in our style."""
