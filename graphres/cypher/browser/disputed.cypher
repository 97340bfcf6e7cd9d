// The candidates on which the systems are most evenly divided, and that no decision or label has settled.
MATCH (a:graphres_r_GENERATION)-[c:CANDIDATE]->(b)
WITH a, b, c, size(a.clusters) AS systems,
     size([s IN range(0, size(a.clusters) - 1) WHERE a.clusters[s] = b.clusters[s]]) AS votes
WHERE 0 < votes < systems AND (a._label IS NULL OR b._label IS NULL)
MATCH (a)-[left:REFERS_TO]->(one:Entity), (b)-[right:REFERS_TO]->(other:Entity)
WHERE NOT EXISTS { (a)-[:DECIDED {same: true}]-{1,4}(b) }
  AND (c.same OR NOT EXISTS { (one)<-[:REFERS_TO]-()-[:DECIDED]-()-[:REFERS_TO]->(other) })
WITH * ORDER BY abs(2 * votes - systems), abs(c.probability - 0.5), a.id, b.id LIMIT 6
RETURN a.id AS left, a.name AS left_name, b.id AS right, b.name AS right_name, c.probability AS probability,
       votes + ' of ' + systems AS votes, CASE WHEN c.same THEN 'together' ELSE 'apart' END AS result,
       CASE WHEN c.same THEN [a, left, one, right, b] ELSE [a, c, b] END AS path
