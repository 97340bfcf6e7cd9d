// An entity, its references, and the references that they were compared with.
MATCH path = (r:Reference)-[:REFERS_TO]->(:Entity {graphres: $dataset, id: $entity})
OPTIONAL MATCH link = (r)-[:CANDIDATE|DECIDED]-(:Reference)-[:REFERS_TO]->(:Entity)
RETURN path, link LIMIT 300
