// The one write that makes a result the current one.
MERGE (d:Dataset {graphres: $dataset})
SET d += $properties, d.updated = datetime()
CREATE (d)-[:RAN]->(run:Run {graphres: $dataset, at: datetime()})
SET run += $run
FOREACH (gone IN $retired |
  CREATE (:Retired {graphres: $dataset, id: gone[0], successors: gone[1], run: run.number}))
