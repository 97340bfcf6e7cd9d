MATCH (:graphres_r_GENERATION {id: $left})-[d:DECIDED]-(:graphres_r_GENERATION {id: $right})
DELETE d
