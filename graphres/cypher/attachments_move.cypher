UNWIND $links AS moved
MATCH ()-[link]->() WHERE id(link) = moved[0]
MATCH (a) WHERE id(a) = moved[1]
MATCH (b) WHERE id(b) = moved[2]
CREATE (a)-[copy:$(type(link))]->(b)
SET copy = properties(link)
DELETE link
