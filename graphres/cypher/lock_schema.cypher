// On a label of our own, so that no node of the user's is constrained.
CREATE CONSTRAINT graphres_lock IF NOT EXISTS FOR (lock:GraphresLock) REQUIRE lock.graphres IS UNIQUE
