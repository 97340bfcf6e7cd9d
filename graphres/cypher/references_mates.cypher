UNWIND $nodes AS node
MATCH (r) WHERE id(r) = node
MATCH (r)-[:REFERS_TO]->(e:Entity {graphres: $dataset})
WITH DISTINCT e
MATCH (mate:Reference {graphres: $dataset})-[:REFERS_TO]->(e)
RETURN collect(id(mate)) AS nodes
