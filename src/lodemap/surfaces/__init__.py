"""Protocols only: each surface derives from the operation registry."""
