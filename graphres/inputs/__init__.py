"""Readers for references, systems, labels and settings."""
