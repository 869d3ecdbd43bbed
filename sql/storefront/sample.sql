-- One product for each page, since variants share theirs. They are chosen by a hash, until they have about $reviews reviews.
WITH sized AS (
    SELECT min(product_id) AS product_id, sum(reviews) AS reviews
    FROM (SELECT product_id, count(*) AS reviews FROM reviews GROUP BY product_id)
    JOIN products USING (product_id)
    GROUP BY coalesce('group ' || group_id, 'product ' || product_id)
)
SELECT product_id FROM sized QUALIFY sum(reviews) OVER (ORDER BY md5(product_id)) - reviews < $reviews;
