"""Design decisions: those recorded in `.lodemap/decisions/`, and the repository's own ADRs."""
