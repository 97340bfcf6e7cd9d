"""Metrics, comparisons of methods, and the report."""
