// A list for each column. The user's column names are parameters too, never query text.
UNWIND range(0, size($ids) - 1) AS at
CREATE (r:Reference:graphres_r_GENERATION {
  graphres: $dataset, id: $ids[at], clusters: $clusters[at * $systems..(at + 1) * $systems]
})
FOREACH (column IN range(0, size($names) - 1) | SET r[$names[column]] = $columns[column][at])
RETURN collect(id(r)) AS nodes
