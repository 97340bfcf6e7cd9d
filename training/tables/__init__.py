"""Fits the networks of the table matcher."""
