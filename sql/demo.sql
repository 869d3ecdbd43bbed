-- The three best and two worst reviews of the first test product.
SELECT product_title AS product, rank, votes, text
FROM top_reviews
WHERE product_id = (SELECT min(product_id) FROM reviews WHERE split = 'test')
QUALIFY rank <= 3 OR rank > max(rank) OVER () - 2
ORDER BY rank;
