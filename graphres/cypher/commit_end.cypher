// The first SET takes the write lock, and so waits for a commit that is still being applied.
MATCH (g:Generation {graphres: $dataset})
WITH g ORDER BY g.token
SET g.committing = timestamp()
SET g.commits = coalesce(g.commits, 0) + coalesce(g.commits, 0) % 2
