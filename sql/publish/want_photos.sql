-- The photos that some changed products and their reviews name.
INSERT INTO wanted_photos SELECT product_id, review_id, generate_subscripts(photos, 1), unnest(photos) FROM pictured;
