-- A product, with its first photo.
SELECT
    product_id,
    title,
    (SELECT arg_min(address, position) FROM photos WHERE product_id = $product AND review_id IS NULL) AS photo
FROM products
WHERE product_id = $product;
