// Some of the entities that the last run changed.
MATCH (:Dataset {graphres: $dataset})-[:RAN]->(run:Run)
WITH run ORDER BY run.number DESC LIMIT 1
MATCH (e:graphres_e_GENERATION) WHERE e.id IN run.changed[..5]
CALL (e) {
  MATCH path = (r:Reference)-[member:REFERS_TO]->(e)
  RETURN path, r, member ORDER BY member.confidence, r.id LIMIT 4
}
RETURN e.id AS entity, e.size AS size, r.id AS id, r.name AS name, member.confidence AS confidence, path
