"""Metrics of source files."""
