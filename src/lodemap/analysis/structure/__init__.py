"""The shape of a whole repository: what is central, what belongs together, and where it starts."""
