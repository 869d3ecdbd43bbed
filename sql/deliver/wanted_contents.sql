-- The contents of the pages in `wanted_pages`: each product's head, and then its reviews in order.
SELECT product_id, content
FROM (SELECT product_id, 0 AS display_rank, head AS content FROM page_heads UNION ALL FROM page_reviews)
SEMI JOIN wanted_pages USING (product_id)
ORDER BY product_id, display_rank;
