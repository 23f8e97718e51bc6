"""Which classes the stylesheets define, and which the markup and the scripts use."""
