"""Files, configuration, and the only code that runs git."""
