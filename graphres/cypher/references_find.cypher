UNWIND $ids AS id
MATCH (r:graphres_r_GENERATION {id: id})
RETURN collect(id(r)) AS nodes
