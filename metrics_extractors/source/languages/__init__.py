"""A table per language. Each module is imported only when a file needs it."""
