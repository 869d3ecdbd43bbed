-- Cuts the $products that have a page into lots of about so many $reviews, in the order of their ids.
WITH cut AS (
    SELECT product_id, (sum(reviews) OVER (ORDER BY product_id) - reviews) // $reviews AS lot
    FROM page_summary
    SEMI JOIN (SELECT unnest($products::VARCHAR[]) AS product_id) USING (product_id)
)
SELECT list(product_id) FROM cut GROUP BY lot ORDER BY lot;
