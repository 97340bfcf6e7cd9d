// Before the first of its nodes goes, so that no commit can make a part of it the result.
MATCH (g:Generation {graphres: $dataset})
WHERE g.token IN $tokens
SET g.condemned = true
