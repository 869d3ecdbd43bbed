-- The first photos of the reviews in `shown`.
SELECT product_id, review_id, list(address ORDER BY position)[:4]
FROM photos
SEMI JOIN shown USING (product_id, review_id)
GROUP BY product_id, review_id;
