// The write lock lasts as long as the transaction, which ends with its client however that ends.
MATCH (lock:GraphresLock {graphres: $dataset})
SET lock.held = true
RETURN lock.graphres
