MATCH (g:Generation {graphres: $dataset, token: $token})
DELETE g
