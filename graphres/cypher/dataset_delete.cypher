MATCH (n:Dataset|Run|Retired|Model|Moves {graphres: $dataset})
DETACH DELETE n
