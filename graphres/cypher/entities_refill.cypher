// As `entities_create`, for entities that keep their node, and with it whatever the user attached to it.
UNWIND range(0, size($entities) - 1) AS at
MATCH (e) WHERE id(e) = $entities[at]
SET e.name = $names[at], e.size = $starts[at + 1] - $starts[at]
WITH e, at
UNWIND range($starts[at], $starts[at + 1] - 1) AS member
MATCH (r) WHERE id(r) = $nodes[member]
CREATE (r)-[:REFERS_TO {confidence: $confidence[member]}]->(e)
