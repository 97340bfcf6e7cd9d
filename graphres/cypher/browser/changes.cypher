// The entities that the last run changed.
MATCH (:Dataset {graphres: $dataset})-[:RAN]->(run:Run)
WITH run ORDER BY run.number DESC LIMIT 1
OPTIONAL MATCH path = (:Reference)-[:REFERS_TO]->(e:Entity {graphres: $dataset})
WHERE e.id IN run.changed
RETURN run, path LIMIT 300
