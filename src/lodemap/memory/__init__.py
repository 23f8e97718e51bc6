"""What does not come from syntax: notes and decisions, and their ties to the code."""
