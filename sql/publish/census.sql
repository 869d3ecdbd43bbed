-- The fields of Census in pipelines/publishing/guards.py.
WITH counted AS (
    SELECT
        product_id,
        count(*) AS reviews,
        count_if(posted_at > (SELECT max(last_posted_at) FROM catalogue_index)) AS newer
    FROM reviews
    GROUP BY product_id
)
SELECT
    (SELECT count(*) FROM products),
    count(*),
    coalesce(sum(reviews) FILTER (product_id NOT IN (SELECT product_id FROM catalogue_index WHERE reviews > 0)), 0),
    coalesce(sum(newer), 0)
FROM counted;
