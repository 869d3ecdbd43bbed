-- Products that are chosen by a hash of their id, until they have about $reviews reviews.
WITH sized AS (SELECT product_id, count(*) AS reviews FROM reviews GROUP BY product_id)
SELECT product_id FROM sized QUALIFY sum(reviews) OVER (ORDER BY md5(product_id)) - reviews < $reviews;
