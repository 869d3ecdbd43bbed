-- The three strongest reasons for each of a product's first reviews. To choose the product: SET VARIABLE product_id = '007';
-- Without that, it shows the product with the most reviews.
SELECT product_id, product_title, display_rank, review_id, reason, evidence, round(contribution, 3) AS adds
FROM top_reviews
JOIN reasons USING (product_id, review_id)
WHERE position BETWEEN 1 AND 3
    AND product_id = coalesce(
        getvariable('product_id')::VARCHAR,
        (SELECT product_id FROM top_reviews GROUP BY product_id ORDER BY count(*) DESC, product_id LIMIT 1)
    )
ORDER BY display_rank, position;
