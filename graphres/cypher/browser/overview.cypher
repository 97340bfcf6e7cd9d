// The largest entities, with their least certain references.
MATCH (e:graphres_e_GENERATION)
WITH e ORDER BY e.size DESC, e.id LIMIT 5
CALL (e) {
  MATCH path = (r:Reference)-[member:REFERS_TO]->(e)
  RETURN path, r, member ORDER BY member.confidence, r.id LIMIT 3
}
RETURN e.id AS entity, e.size AS size, r.id AS id, r.name AS name, member.confidence AS confidence, path
