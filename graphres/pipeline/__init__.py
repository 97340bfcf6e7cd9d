"""The stages of a run, and of an edit. `resolving` puts them in order: read, propose, store, decide."""
