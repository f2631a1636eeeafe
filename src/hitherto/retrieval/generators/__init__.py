"""Each generator reads the corpus and the query, and gives signals by name. None knows of the others."""
