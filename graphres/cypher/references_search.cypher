// Some references in whose properties of these names every pattern is found. Accents are letters of their own.
MATCH (r:graphres_r_GENERATION)
WITH r, normalize(reduce(text = '', name IN $names |
  text + ' ' + CASE WHEN r[name] IS :: LIST<ANY> NOT NULL THEN reduce(items = '', item IN r[name] | items + ' ' + item)
               ELSE coalesce(r[name], '') END), NFD) AS text
WHERE all(pattern IN $patterns WHERE text =~ pattern)
WITH r LIMIT $limit
RETURN collect(id(r)) AS nodes
