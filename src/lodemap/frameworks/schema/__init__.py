"""Tables, and the code that uses them. Each source is a module that `inventory.py` names."""
