"""The learning loop and the dictionary estimators."""
