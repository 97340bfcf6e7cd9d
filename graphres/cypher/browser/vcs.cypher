// The VCS that an entity lies in: its references, that entity's first, and the candidates that were kept apart.
MATCH (r:Reference)-[:REFERS_TO]->(:graphres_e_GENERATION {id: $entity})
WITH collect(DISTINCT r.vcs) AS vcss
MATCH (r:graphres_r_GENERATION)-[member:REFERS_TO]->(e:Entity)
WHERE r.vcs IN vcss
WITH * ORDER BY e.id <> $entity, e.id, r.id LIMIT 20
WITH collect([r, member, e]) AS rows, collect(r) AS shown
UNWIND rows AS row
WITH row, row[0] AS r, shown
RETURN row[2].id AS entity, row[2].size AS size, r.id AS id, r.name AS name, row[1].confidence AS confidence,
       row + [(r)-[c:CANDIDATE {same: false}]->(other) WHERE other IN shown | c] AS path
