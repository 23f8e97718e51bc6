"""The SQLite index, and the refresh that keeps it equal to the working tree."""
