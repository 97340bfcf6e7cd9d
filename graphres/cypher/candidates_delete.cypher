UNWIND $edges AS edge
MATCH ()-[c]->() WHERE id(c) = edge
DELETE c
