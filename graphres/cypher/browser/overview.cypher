// The largest entities, with some of their references.
MATCH (e:Entity {graphres: $dataset})
WITH e ORDER BY e.size DESC, e.id LIMIT 12
CALL (e) { MATCH path = (:Reference)-[:REFERS_TO]->(e) RETURN path LIMIT 12 }
RETURN path
