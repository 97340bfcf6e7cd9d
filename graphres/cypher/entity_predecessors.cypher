MATCH (gone:Retired {graphres: $dataset})
WHERE $entity IN gone.successors
RETURN gone.run AS run, collect(gone.id) AS ids
