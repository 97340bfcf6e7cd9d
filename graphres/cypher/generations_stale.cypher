MATCH (g:Generation {graphres: $dataset})
WHERE NOT EXISTS { (:Dataset {graphres: $dataset, generation: g.token}) }
RETURN g.token AS token
