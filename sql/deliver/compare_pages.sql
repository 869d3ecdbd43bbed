-- Hashes each page without its date, after the workspace's mark, and notes whether the shop's table already holds it whole.
CREATE TEMPORARY TABLE pages AS
WITH hashed AS (
    SELECT
        product_id,
        left($mark || ':' || md5(string_agg(md5(to_json(place)::VARCHAR), '' ORDER BY display_rank)), 32) AS page_hash,
        count(*) AS places
    FROM (SELECT * EXCLUDE (as_of) FROM places) AS place
    GROUP BY product_id
),
stored AS (
    SELECT product_id, min(page_hash) AS page_hash, sum(places) AS places FROM delivered GROUP BY product_id HAVING count(*) = 1
)
SELECT hashed.product_id, hashed.page_hash, stored.product_id IS NULL AS is_changed
FROM hashed
LEFT JOIN stored USING (product_id, page_hash, places);
