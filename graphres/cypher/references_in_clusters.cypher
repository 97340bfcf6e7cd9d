MATCH (r:graphres_r_GENERATION)
WHERE r.clusters[$system] IN $clusters
RETURN collect(id(r)) AS nodes
