MATCH (n:Dataset|Run|Retired|Model {graphres: $dataset})
DETACH DELETE n
