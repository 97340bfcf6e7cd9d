// The first run, and the latest of those that changed the entity.
MATCH (:Dataset {graphres: $dataset})-[:RAN]->(run:Run)
WHERE run.number = 0 OR $entity IN run.changed
RETURN run.number AS number, run.name AS command, toString(run.at) AS at
ORDER BY number DESC LIMIT $limit
