"""Hooks, forges, editors and the model store."""
