"""`graphres serve`: the HTTP API, the Reconciliation Service API and the steward's pages."""
