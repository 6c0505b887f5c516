"""The root of every failure that the user can put right."""


class UserError(Exception):
    """Its message is one line that names the cause and, where there is one, the remedy."""
