-- Products that may be meant by an id that does not exist.
SELECT product_id, title
FROM products
WHERE contains(lower(concat_ws(' ', product_id, title)), lower($product))
ORDER BY length(title), product_id
LIMIT 3;
