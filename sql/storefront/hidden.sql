-- The reviews that the shop has hidden from a product's page, including those of its variants.
SELECT
    product_id AS review_product_id, review_id, reviews.title, text, rating, posted_at, votes, down_votes, verified, reply, incentivized,
    coalesce((
        SELECT list(address ORDER BY position) FROM photos
        WHERE photos.product_id = reviews.product_id AND photos.review_id = reviews.review_id
    ), []) AS photos
FROM reviews
SEMI JOIN (FROM review_overrides WHERE action = 'hide') USING (product_id, review_id)
JOIN products USING (product_id)
WHERE product_id = $product OR group_id = (SELECT group_id FROM products WHERE product_id = $product)
ORDER BY product_id, review_id;
