-- The quotes that sum a product up.
SELECT label, polarity, quote
FROM highlights
LEFT JOIN topics USING (product_id, topic_id)
WHERE product_id = $product
ORDER BY position;
