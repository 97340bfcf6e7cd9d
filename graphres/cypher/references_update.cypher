// Without its VCS a reference is where `derive` starts.
UNWIND range(0, size($nodes) - 1) AS at
MATCH (r) WHERE id(r) = $nodes[at]
SET r.vcs = null, r.clusters = $clusters[at * $systems..(at + 1) * $systems]
FOREACH (column IN range(0, size($names) - 1) | SET r[$names[column]] = $columns[column][at])
