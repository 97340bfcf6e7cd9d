// Made after the nodes, which is several times as fast as keeping it up while they are written.
CREATE INDEX graphres_GENERATION IF NOT EXISTS FOR (r:graphres_r_GENERATION) ON (r.id)
