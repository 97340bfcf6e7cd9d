MATCH (d:Dataset {graphres: $dataset})
UNWIND $runs AS past
CREATE (d)-[:RAN]->(run:Run)
SET run = past, run.graphres = $dataset, run.at = datetime(past.at)
