UNWIND $decisions AS decision
MATCH (a:graphres_r_GENERATION {id: decision.left})
MATCH (b:graphres_r_GENERATION {id: decision.right})
CREATE (a)-[:DECIDED {same: decision.same, by: decision.by, at: datetime(decision.at), note: decision.note}]->(b)
