// The least likely links inside entities.
MATCH path = (:Reference {graphres: $dataset})-[c:CANDIDATE {same: true}]->(:Reference)-[:REFERS_TO]->(:Entity)
RETURN path, c.probability AS probability
ORDER BY probability LIMIT 25
