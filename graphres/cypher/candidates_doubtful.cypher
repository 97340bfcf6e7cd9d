// The candidates on which the result is most likely wrong, weighted by the pairs of references that hang on them.
MATCH (a:graphres_r_GENERATION)-[c:CANDIDATE]->(b)
WITH a, b, c, CASE WHEN c.same THEN 1 - c.probability ELSE c.probability END AS doubt
ORDER BY doubt DESC, a.id, b.id LIMIT $limit
RETURN collect(id(a)) + collect(id(b)) AS nodes
