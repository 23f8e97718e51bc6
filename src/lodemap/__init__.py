"""Local code intelligence for coding agents and the people beside them."""
