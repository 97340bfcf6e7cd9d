UNWIND $nodes AS node
MATCH (r) WHERE id(r) = node
MATCH (r)-[:CANDIDATE]-(other:Reference {graphres: $dataset})
RETURN collect(DISTINCT id(other)) AS nodes
