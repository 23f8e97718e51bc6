"""Answers to questions in words: the lines that bear on one, and a model's reading of them."""
