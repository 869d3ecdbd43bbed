-- A product, with its photos.
SELECT
    title,
    description,
    (SELECT list(address ORDER BY position) FROM photos WHERE product_id = $product AND review_id IS NULL) AS photos
FROM products
WHERE product_id = $product;
