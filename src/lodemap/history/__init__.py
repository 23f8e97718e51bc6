"""What git remembers, mined once and then kept up."""
