MATCH (a:graphres_r_GENERATION)-[d:DECIDED]->(b:graphres_r_GENERATION)
// A change of keys can turn their order round.
WITH d, a.id AS a, b.id AS b
RETURN CASE WHEN a < b THEN a ELSE b END AS left, CASE WHEN a < b THEN b ELSE a END AS right,
       d.same AS same, d.by AS by, toString(d.at) AS at, d.note AS note
ORDER BY d.at, left, right
