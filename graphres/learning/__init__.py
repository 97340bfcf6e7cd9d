"""Classifiers and regressors as plain data, folds, and the weighting of partial labels."""
