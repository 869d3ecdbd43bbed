-- Hashes each product's rows without their date, after the workspace's mark, and notes whether the shop's table already holds them all.
CREATE OR REPLACE TEMPORARY TABLE pages AS
WITH hashed AS (
    SELECT
        product_id,
        left($mark || ':' || md5(bit_xor(md5_number(to_json(place)::VARCHAR))::VARCHAR), 32) AS page_hash,
        count(*) AS places
    FROM (SELECT COLUMNS(lambda name: name <> 'as_of') FROM table_rows) AS place
    GROUP BY product_id
),
stored AS (
    SELECT product_id, min(page_hash) AS page_hash, sum(places) AS places FROM delivered GROUP BY product_id HAVING count(*) = 1
)
SELECT hashed.product_id, hashed.page_hash, stored.product_id IS NULL AS is_changed
FROM hashed
LEFT JOIN stored USING (product_id, page_hash, places);
