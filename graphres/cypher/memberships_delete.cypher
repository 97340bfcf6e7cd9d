UNWIND $nodes AS node
MATCH (r) WHERE id(r) = node
MATCH (r)-[m:REFERS_TO]->(:Entity {graphres: $dataset})
DELETE m
