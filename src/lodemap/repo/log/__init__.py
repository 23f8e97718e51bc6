"""Readers of git's history. They run only for a question, and decide nothing about the index."""
