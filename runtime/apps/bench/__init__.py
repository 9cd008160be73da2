"""`playgraph bench`: Playgraph and its peers doing the same work in one process."""
