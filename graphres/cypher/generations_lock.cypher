// In one order, so that two commands cannot deadlock. The SET is there to take the write lock.
MATCH (g:Generation {graphres: $dataset})
WITH g ORDER BY g.token
SET g.committing = timestamp()
WITH g
RETURN g.token AS token, g.condemned IS NOT NULL AS condemned
