// The mentions that were made of these papers.
MATCH (r:graphres_r_GENERATION)
WHERE r._siblings IN $papers
RETURN collect(r.id) AS ids
