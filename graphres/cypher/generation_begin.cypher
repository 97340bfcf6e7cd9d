// Recorded before its first node, so that whatever an interrupted run wrote can be found and swept.
MERGE (:Generation {graphres: $dataset, token: $token})
