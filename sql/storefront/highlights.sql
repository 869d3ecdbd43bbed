-- The quotes that sum a product up.
SELECT label, polarity, quote, incentivized
FROM highlights
JOIN (SELECT product_id, review_id, incentivized FROM reviews) USING (product_id, review_id)
LEFT JOIN page_topics USING (product_id, topic_id)
WHERE product_id = $product
ORDER BY position;
