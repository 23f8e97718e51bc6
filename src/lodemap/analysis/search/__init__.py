"""Finding code and text from words."""
