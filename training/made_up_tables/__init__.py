"""Made-up tables of many kinds and shapes, with their true entities: what the tables' judge is trained on."""
