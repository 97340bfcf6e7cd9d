// All that `match` needs of the references that the index names, in one round trip.
// Neo4j gives a deleted node's id to another, so ids that were kept beside the graph are checked.
UNWIND $nodes AS node
MATCH (r) WHERE id(r) = node
WITH collect(r) AS found
UNWIND [r IN found WHERE r:graphres_r_GENERATION] AS r
MATCH (r)-[:REFERS_TO]->(e:graphres_e_GENERATION)
WITH collect(r) AS references, collect([e.id, e.name]) AS entities
RETURN [name IN $names | [r IN references | r[name]]] AS columns, entities
