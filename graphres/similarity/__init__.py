"""How alike two references are, and which pairs are worth comparing."""
