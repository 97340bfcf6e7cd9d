// A candidate points from the smaller key to the larger, so this meets each once.
UNWIND $nodes AS node
MATCH (a) WHERE id(a) = node
MATCH (a)-[c:CANDIDATE]->(b)
RETURN collect(id(c)) AS edges, collect(node) AS left, collect(id(b)) AS right, collect(c.scores) AS scores,
       collect(CASE WHEN $decided THEN coalesce(c.probability, -1.0) END) AS probability,
       collect(CASE WHEN $decided THEN coalesce(c.same, false) END) AS same
