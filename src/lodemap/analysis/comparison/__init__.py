"""What differs between two revisions, symbol by symbol. Start with `revisions.compare`."""
