-- The length of the longest id that goes into a table.
SELECT coalesce(max(greatest(length(product_id), length(review_id), length(review_product_id))), 0)
FROM (SELECT product_id, review_id, review_product_id FROM places UNION ALL SELECT product_id, review_id, product_id FROM page_highlights);
