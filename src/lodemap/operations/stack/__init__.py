"""What the code is wired to: routes, databases, permissions, styles and configuration."""
