MATCH (a:graphres_r_GENERATION)-[d:DECIDED]->(b:graphres_r_GENERATION)
RETURN a.id AS left, b.id AS right, d.same AS same, d.by AS by, toString(d.at) AS at, d.note AS note
ORDER BY d.at, left, right
