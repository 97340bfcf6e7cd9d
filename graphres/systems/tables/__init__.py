"""The base systems for tables."""
