"""Telling namesakes apart in pages and papers."""
