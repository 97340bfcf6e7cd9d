"""Base systems: each proposes clusters and scored candidates."""
