UNWIND $nodes AS node
MATCH (r) WHERE id(r) = node
MATCH (r)-[m:REFERS_TO]->(e)
WITH node, m, e WHERE e.graphres = $dataset
RETURN collect(node) AS node, collect(id(e)) AS entity_node, collect(e.id) AS entity,
       collect(m.confidence) AS confidence, collect(e.name) AS name, collect(e.size) AS size
