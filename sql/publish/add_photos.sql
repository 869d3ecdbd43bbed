-- Every photo that the sources name, with its status.
INSERT INTO photos BY NAME
SELECT product_id, review_id, position, address, coalesce(status, 'not read') AS status, regions
FROM (SELECT product_id, review_id, unnest(photos) AS address, generate_subscripts(photos, 1) AS position FROM pictured)
LEFT JOIN photo_statuses USING (address)
ORDER BY product_id, review_id NULLS FIRST, position;
