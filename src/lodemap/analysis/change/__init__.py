"""What a change is, and what follows from it."""
