// The candidates on which the systems are most evenly divided.
MATCH path = (a:Reference {graphres: $dataset})-[c:CANDIDATE]->(b)
WITH path, c, size(a.clusters) AS systems,
     size([s IN range(0, size(a.clusters) - 1) WHERE a.clusters[s] = b.clusters[s]]) AS votes
WHERE 0 < votes < systems
RETURN path, votes, systems, c.probability AS probability
ORDER BY abs(2 * votes - systems), abs(probability - 0.5) LIMIT 25
