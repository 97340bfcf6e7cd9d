// An entity's least certain references, the decisions on it, and the likeliest matches that were kept apart.
MATCH (e:graphres_e_GENERATION {id: $entity})
CALL (e) {
  MATCH path = (a:Reference)-[member:REFERS_TO]->(e)
  RETURN a, e AS b, member.confidence AS probability, 'member' AS result, path
  ORDER BY probability, a.id LIMIT 10
  UNION
  MATCH path = (e)<-[:REFERS_TO]-(a)-[d:DECIDED {same: false}]-(b)
  RETURN a, b, null AS probability, 'different, by ' + d.by AS result, path LIMIT 4
  UNION
  MATCH (a)-[d:DECIDED {same: true}]->(b), path = (a)-[:REFERS_TO]->(e)<-[:REFERS_TO]-(b)
  RETURN a, b, null AS probability, 'same, by ' + d.by AS result, path LIMIT 4
  UNION
  MATCH path = (e)<-[:REFERS_TO]-(a)-[c:CANDIDATE {same: false}]-(b)
  WHERE NOT EXISTS { (e)<-[:REFERS_TO]-()-[:DECIDED]-()-[:REFERS_TO]->()<-[:REFERS_TO]-(b) }
    AND NOT EXISTS { (e)<-[:REFERS_TO]-()-[:DECIDED]-(b) }
  RETURN a, b, c.probability AS probability, 'apart' AS result, path
  ORDER BY probability DESC, a.id, b.id LIMIT 4
}
RETURN a.id AS left, a.name AS left_name, b.id AS right, b.name AS right_name, probability, result, path
