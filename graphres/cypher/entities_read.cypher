// Only what a result shows. `memberships_read` has what a run needs.
UNWIND $nodes AS node
MATCH (r) WHERE id(r) = node
MATCH (r)-[m:REFERS_TO]->(e:graphres_e_GENERATION)
RETURN collect(node) AS node, collect(e.id) AS entity, collect(m.confidence) AS confidence,
       collect(CASE WHEN $named THEN e.name END) AS name
