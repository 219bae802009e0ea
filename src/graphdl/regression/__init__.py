"""GDLR, its kernel form and the regression baselines."""
