"""The components of user interfaces: one module for each framework."""
