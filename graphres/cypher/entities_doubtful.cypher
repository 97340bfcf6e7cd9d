// A reference of each entity that may be most wrong. Even a sure candidate adds a little, so that large entities count.
MATCH (a:graphres_r_GENERATION)-[c:CANDIDATE]-()
WITH a, sum(0.01 + CASE WHEN c.same THEN 1 - c.probability ELSE c.probability END) AS doubt
MATCH (a)-[:REFERS_TO]->(e:graphres_e_GENERATION)
WITH e, round(sum(doubt), 3) AS doubt, min(id(a)) AS member
ORDER BY doubt DESC, e.id LIMIT $limit
RETURN collect(member) AS nodes
