// The least likely links inside entities that no decision or label has settled.
MATCH (a:graphres_r_GENERATION)-[c:CANDIDATE {same: true}]->(b)
WHERE (a._label IS NULL OR b._label IS NULL) AND NOT EXISTS { (a)-[:DECIDED {same: true}]-{1,4}(b) }
WITH a, b, c ORDER BY c.probability, a.id, b.id LIMIT 6
MATCH path = (a)-[:REFERS_TO]->(:Entity)<-[:REFERS_TO]-(b)
RETURN a.id AS left, a.name AS left_name, b.id AS right, b.name AS right_name, c.probability AS probability, path
