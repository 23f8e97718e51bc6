"""One question each, as a typed function."""
