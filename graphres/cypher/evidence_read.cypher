UNWIND $nodes AS node
MATCH (r) WHERE id(r) = node
RETURN collect(node) AS nodes, collect(r.vcs) AS vcs, collect(r.clusters) AS clusters,
       collect(coalesce(r.fanouts, [])) AS fanouts
