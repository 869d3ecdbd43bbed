-- The products, so that a search can tell one that has no room in the report from one that does not exist.
SELECT product_id, left(title, 60) AS title FROM products ORDER BY product_id LIMIT $most;
