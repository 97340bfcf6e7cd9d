// The VCS that an entity lies in.
MATCH (r:Reference)-[:REFERS_TO]->(:Entity {graphres: $dataset, id: $entity})
WITH collect(DISTINCT r.vcs) AS vcss
MATCH path = (r:Reference {graphres: $dataset})-[:REFERS_TO]->(:Entity)
WHERE r.vcs IN vcss
RETURN path LIMIT 300
