CALL db.awaitIndex('graphres_GENERATION', 86400)
