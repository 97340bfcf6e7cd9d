// Always rolled back. It fails on a read-only database, and for a user who may only read.
CREATE (:GraphresLock)
