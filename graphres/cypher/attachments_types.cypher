UNWIND $links AS moved
MATCH ()-[link]->() WHERE id(link) = moved[0]
RETURN type(link) AS type, collect(moved) AS links
