// A name under which nothing is stored leaves nothing behind.
MATCH (lock:GraphresLock {graphres: $dataset})
WHERE NOT EXISTS { (:Dataset {graphres: $dataset}) } AND NOT EXISTS { (:Generation {graphres: $dataset}) }
DELETE lock
RETURN count(*) AS deleted
