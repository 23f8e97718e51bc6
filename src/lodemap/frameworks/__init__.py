"""What frameworks make of code: routes, tables, variables and components. Each is a table over sketches."""
