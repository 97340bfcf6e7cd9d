MATCH (r:graphres_r_GENERATION)
RETURN collect(id(r)) AS nodes
