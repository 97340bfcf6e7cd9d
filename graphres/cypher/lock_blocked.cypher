SHOW TRANSACTIONS YIELD metaData, status
WHERE metaData.graphres = $tag AND status STARTS WITH 'Blocked'
RETURN status
