MATCH (e:graphres_e_GENERATION)
WITH e ORDER BY e.size DESC, e.id LIMIT $limit
RETURN collect(COLLECT { MATCH (r:graphres_r_GENERATION)-[:REFERS_TO]->(e) RETURN id(r) ORDER BY r.id LIMIT 1 }[0]) AS nodes
