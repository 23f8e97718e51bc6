"""The state of the index itself."""
