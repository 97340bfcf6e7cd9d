// The members of entity `at` are those from starts[at] up to starts[at + 1].
UNWIND range(0, size($ids) - 1) AS at
CREATE (e:Entity:graphres_e_GENERATION {
  graphres: $dataset, id: $ids[at], name: $names[at], size: $starts[at + 1] - $starts[at]
})
WITH e, at
UNWIND range($starts[at], $starts[at + 1] - 1) AS member
MATCH (r) WHERE id(r) = $nodes[member]
CREATE (r)-[:REFERS_TO {confidence: $confidence[member]}]->(e)
