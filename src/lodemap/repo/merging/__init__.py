"""Changes that are in flight, and merges of them that leave the repository as it is."""
