"""Graph clustering over flat arrays."""
