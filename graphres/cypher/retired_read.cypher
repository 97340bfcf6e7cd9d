MATCH (gone:Retired {graphres: $dataset})
RETURN gone.id AS id, gone.successors AS successors
