MATCH (:Dataset {graphres: $dataset})-[:USES]->(m:Model)
RETURN m.model AS model, m.statistics AS statistics
