name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  tests:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    env:
      # Fail if there is no Docker engine, rather than fall back to the local server.
      GRAPHRES_TEST_SERVER: container
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: astral-sh/setup-uv@v10.1.0
      - run: bash .ci/run

  compose:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: astral-sh/setup-uv@v10.1.0
      - name: Start docker-compose.yml and reach it with graphres
        run: |
          NEO4J_PASSWORD=$(openssl rand -hex 16)
          export NEO4J_PASSWORD
          docker compose up --wait
          GRAPHRES_URI=bolt://127.0.0.1:7687 uv run graphres datasets
