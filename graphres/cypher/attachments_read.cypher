// The relationships that people made on these nodes: decisions, and links into their own graph.
UNWIND $nodes AS node
MATCH (n) WHERE id(n) = node
MATCH (n)-[link]-(other)
WHERE NOT (link:CANDIDATE|REFERS_TO AND other.graphres IS NOT NULL)
RETURN DISTINCT id(link) AS link, id(startNode(link)) AS start, id(endNode(link)) AS end
