-- The excerpts in `made`, each of which stands alone.
INSERT INTO stored_excerpts BY NAME SELECT version, product_id, review_id, excerpt FROM made WHERE excerpt IS NOT NULL;
