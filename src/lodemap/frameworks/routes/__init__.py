"""Routes, middleware and entry points. Each framework is a module with a `find`, named in `inventory.py`."""
