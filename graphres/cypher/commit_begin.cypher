// The next odd number: readers must not trust what they see until it is even again.
MATCH (g:Generation {graphres: $dataset})
WITH g ORDER BY g.token
SET g.committing = timestamp()
SET g.commits = coalesce(g.commits, 0) + 1 + coalesce(g.commits, 0) % 2
