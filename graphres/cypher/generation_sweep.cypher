MATCH (n:graphres_e_GENERATION|graphres_r_GENERATION)
WHERE $low <= id(n) < $high
CALL (n) { DETACH DELETE n } IN TRANSACTIONS OF 2000 ROWS
