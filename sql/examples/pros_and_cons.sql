-- A product's pros and cons, as quotes. To choose the product: SET VARIABLE product_id = '007';
-- Without that, it shows the product with the most reviews.
SELECT product_id, polarity, label, if(polarity = 'pro', pros, cons) AS reviews_agreeing, reviews_read, quote, review_id, incentivized
FROM highlights
JOIN (SELECT product_id, review_id, incentivized FROM reviews) USING (product_id, review_id)
JOIN topics USING (product_id, topic_id)
WHERE product_id = coalesce(
        getvariable('product_id')::VARCHAR,
        (SELECT product_id FROM top_reviews GROUP BY product_id ORDER BY count(*) DESC, product_id LIMIT 1)
    )
ORDER BY position;
