MATCH (d:Dataset)
WHERE d.graphres IS NOT NULL AND ($dataset IS NULL OR d.graphres = $dataset)
OPTIONAL MATCH (g:Generation {graphres: d.graphres, token: d.generation})
RETURN d.graphres AS dataset, d.generation AS generation, toString(d.updated) AS updated,
       coalesce(g.commits, 0) AS commits, (timestamp() - g.committing) / 1000 AS seconds
