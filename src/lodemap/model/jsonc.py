"""JSON that may have comments and trailing commas, as tools allow in their settings."""

import json


def read_json(text: str) -> object:
    """Raises `ValueError`, or `RecursionError` if it is nested too deeply."""
    try:
        return json.loads(text)
    except ValueError:
        # Loaded late: it is slow to import and to run, and most files do without.
        import json5

        return json5.loads(text)
