"""Taking in the index of a compiler, in the SCIP format."""
