MATCH (r:graphres_r_GENERATION {_source: $source})
RETURN r.id LIMIT 1
