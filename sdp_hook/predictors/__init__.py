"""The fitted models, evaluated with NumPy alone."""
