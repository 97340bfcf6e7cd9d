MATCH (n:graphres_e_GENERATION|graphres_r_GENERATION)
RETURN count(n) AS count, min(id(n)) AS low, max(id(n)) AS high
