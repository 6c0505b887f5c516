"""Ranks changed files by their risk of needing a bug fix."""

__version__ = "0.1.0"
