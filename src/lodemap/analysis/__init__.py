"""Algorithms that several questions share."""
