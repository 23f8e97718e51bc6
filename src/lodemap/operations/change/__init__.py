"""What does this change break, and what does it still need?"""
