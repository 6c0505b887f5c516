"""The risk models' inputs. Scoring, training and backtesting all get them from here."""

# Raise this, and retrain, whenever a feature or a metric beneath it changes its values.
FEATURE_VERSION = 1

Features = dict[str, float]
