# The same Neo4j as graphres runs for itself, in a container:
#
#   export NEO4J_PASSWORD=...    # at least 8 characters, and no slash
#   docker compose up --wait
#   export GRAPHRES_URI=bolt://127.0.0.1:7687
services:
  neo4j:
    image: neo4j:5.26.30-community
    ports:
      - 127.0.0.1:7474:7474
      - 127.0.0.1:7687:7687
    environment:
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:?choose a password of at least 8 characters}
      NEO4J_server_default__advertised__address: 127.0.0.1
      NEO4J_server_memory_heap_max__size: ${GRAPHRES_DOCKER_HEAP:-2g}
      NEO4J_server_memory_pagecache_size: ${GRAPHRES_DOCKER_PAGE_CACHE:-2g}
      NEO4J_db_tx__log_preallocate: "false"
      NEO4J_db_tx__log_rotation_retention__policy: keep_none
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      # Browser calls an error tracker and a font host even with telemetry off.
      NEO4J_dbms_security_http__static__content__security__policy__header: >-
        default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline';
        connect-src 'self' ws://127.0.0.1:7687 ws://localhost:7687; frame-ancestors 'none'
    volumes:
      - data:/data
    healthcheck:
      # The password goes by the environment, where the process list does not show it.
      test:
        - CMD-SHELL
        - NEO4J_USERNAME=neo4j NEO4J_PASSWORD="$${NEO4J_AUTH#neo4j/}" cypher-shell "RETURN 1"
      interval: 15s
      timeout: 15s
      retries: 5
      start_period: 60s

volumes:
  data:
