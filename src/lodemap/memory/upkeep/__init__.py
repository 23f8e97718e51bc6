"""Keeping notes worth reading: lint, duplicates, recurring lessons and retention."""
