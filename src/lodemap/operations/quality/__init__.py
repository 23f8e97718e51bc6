"""What is wrong with the code as it stands."""
