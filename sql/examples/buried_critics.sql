-- The products whose critical reviews (1 or 2 stars) are rarest in the top five, against their share of all its reviews.
SELECT
    product_id,
    products.title,
    sum(reviews) AS critical_reviews,
    round(sum(share), 2) AS share_of_all,
    round(sum(top_five_share), 2) AS share_of_top_five
FROM star_mix
JOIN products USING (product_id)
WHERE as_of = (SELECT max(as_of) FROM runs) AND stars <= 2
GROUP BY product_id, products.title
ORDER BY share_of_top_five - share_of_all, product_id
LIMIT 20;
