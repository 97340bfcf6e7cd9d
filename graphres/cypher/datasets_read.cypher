MATCH (d:Dataset)
WHERE d.graphres IS NOT NULL AND ($dataset IS NULL OR d.graphres = $dataset)
RETURN d {.graphres, .format, .references, .entities, .generation, .state, updated: toString(d.updated)} AS dataset
ORDER BY d.graphres
