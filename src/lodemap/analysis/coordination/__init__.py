"""Work that goes on side by side: what each piece touches, where two collide, and which goes first."""
