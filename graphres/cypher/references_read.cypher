UNWIND $nodes AS node
MATCH (r) WHERE id(r) = node
WITH collect(r) AS references
RETURN [r IN references | id(r)] AS nodes, [name IN $names | [r IN references | r[name]]] AS columns
