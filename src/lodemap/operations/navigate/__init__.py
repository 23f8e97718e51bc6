"""Where is this, who uses it, and what does it reach."""
