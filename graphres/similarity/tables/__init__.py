"""How alike two rows are: column kinds, normal forms, comparisons and the search for candidates."""
