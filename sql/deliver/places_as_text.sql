-- The rows of an export for CSV, which has no lists.
SELECT * REPLACE (to_json(photos)::VARCHAR AS photos) FROM places ORDER BY product_id, display_rank;
