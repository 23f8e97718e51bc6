"""What a permission function decides, and on which conditions."""
