MATCH (r:graphres_r_GENERATION)-[:REFERS_TO]->(:graphres_e_GENERATION {id: $id})
RETURN collect(id(r)) AS nodes
