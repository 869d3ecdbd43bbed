-- The flags of the reviews in `shown`.
SELECT product_id, review_id, list([flag, evidence] ORDER BY flag)
FROM review_flags
SEMI JOIN shown USING (product_id, review_id)
GROUP BY product_id, review_id;
