UNWIND range(0, size($edges) - 1) AS at
MATCH ()-[c]->() WHERE id(c) = $edges[at]
SET c.probability = $probability[at], c.same = $same[at]
