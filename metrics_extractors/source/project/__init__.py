"""The PROMISE metrics that need a whole project: coupling and inheritance."""
