"""Fitting and checking the risk models on git history."""
