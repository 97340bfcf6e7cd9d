UNWIND range(0, size($left) - 1) AS at
MATCH (a) WHERE id(a) = $left[at]
MATCH (b) WHERE id(b) = $right[at]
CREATE (a)-[:CANDIDATE {scores: CASE WHEN $scorers > 0 THEN $scores[at * $scorers..(at + 1) * $scorers] END}]->(b)
