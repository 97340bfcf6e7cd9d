MERGE (:GraphresLock {graphres: $dataset})
