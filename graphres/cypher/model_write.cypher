MATCH (d:Dataset {graphres: $dataset})
MERGE (d)-[:USES]->(m:Model {graphres: $dataset})
SET m.model = $model, m.statistics = $statistics
