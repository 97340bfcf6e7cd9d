MATCH (:Dataset {graphres: $dataset})-[:RAN]->(run:Run)
RETURN run {.*, at: toString(run.at)} AS run
ORDER BY run.number
