"""Deduplicating and linking tables."""
