// The type is written into the text, since Neo4j 5.26.3 and 2025.01 give every dynamic type the first one's value.
UNWIND $links AS moved
MATCH ()-[link]->() WHERE id(link) = moved[0]
MATCH (a) WHERE id(a) = moved[1]
MATCH (b) WHERE id(b) = moved[2]
CREATE (a)-[copy:`LINK_TYPE`]->(b)
SET copy = properties(link)
DELETE link
