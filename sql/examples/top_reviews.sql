-- A product's five best reviews. To choose the product: SET VARIABLE product_id = '007';
-- Without that, it shows the product with the most reviews.
SELECT product_id, product_title, display_rank, review_id, rating, votes, display_reason, title, text, incentivized
FROM top_reviews
WHERE display_rank <= 5
    AND product_id = coalesce(
        getvariable('product_id')::VARCHAR,
        (SELECT product_id FROM top_reviews GROUP BY product_id ORDER BY count(*) DESC, product_id LIMIT 1)
    )
ORDER BY display_rank;
