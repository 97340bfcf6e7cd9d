MATCH (moves:Moves {graphres: $dataset})
WHERE moves.run > $since
RETURN moves.run AS run, moves.table AS table
ORDER BY run
