MATCH (r:graphres_r_GENERATION)
RETURN collect(DISTINCT r._source) AS sources
