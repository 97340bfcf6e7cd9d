"""The Neo4j that graphres fetches and runs for itself. `control` is the way in."""
