"""What differs between two revisions, symbol by symbol."""
