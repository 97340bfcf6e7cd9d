// Neo4j gives a deleted node's id to another, so ids that were kept beside the graph are checked.
UNWIND $nodes AS node
MATCH (r) WHERE id(r) = node
WITH collect(r) AS found
RETURN [r IN found WHERE r:graphres_r_GENERATION | id(r)] AS nodes
