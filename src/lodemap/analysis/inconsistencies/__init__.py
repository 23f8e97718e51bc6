"""Places that should agree and do not. Each check stays silent where something unseen could explain it."""
