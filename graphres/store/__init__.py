"""The stores and the local server. Only this package runs Cypher."""
