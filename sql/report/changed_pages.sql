-- The pages in `changed_pages`, those with the most reviews first. A hidden review's words are left out.
WITH sized AS (
    SELECT product_id, count(*) AS reviews FROM reviews GROUP BY product_id
),
changes AS MATERIALIZED (FROM changed_pages),
chosen AS (
    SELECT product_id, left(title, 240) AS product_title, count(*) OVER () AS total,
        row_number() OVER (ORDER BY reviews DESC NULLS LAST, product_id) AS turn
    FROM products
    SEMI JOIN changes USING (product_id)
    LEFT JOIN sized USING (product_id)
    QUALIFY turn <= $most
),
named AS (SELECT review_product_id AS product_id, review_id FROM changes SEMI JOIN chosen USING (product_id)),
told AS (
    SELECT
        chosen.*, change, position, changes.review_id, reason, rating, posted_at::DATE AS posted_on,
        CASE WHEN is_hidden THEN 'hidden' WHEN reviews.review_id IS NULL THEN 'removed' WHEN is_flagged THEN 'flagged' END AS fate,
        if(is_hidden, '', left(concat_ws(': ', nullif(title, ''), text), 400)) AS words
    FROM chosen
    JOIN changes USING (product_id)
    LEFT JOIN (SELECT DISTINCT product_id AS review_product_id, review_id, true AS is_hidden FROM review_overrides WHERE action = 'hide')
        USING (review_product_id, review_id)
    LEFT JOIN (SELECT DISTINCT product_id AS review_product_id, review_id, true AS is_flagged FROM review_flags)
        USING (review_product_id, review_id)
    LEFT JOIN (FROM reviews WHERE rowid IN (SELECT reviews.rowid FROM reviews SEMI JOIN named USING (product_id, review_id))) AS reviews
        ON reviews.product_id = changes.review_product_id AND reviews.review_id = changes.review_id
)
SELECT
    product_id, product_title, total,
    list(struct_pack(change, position, review_id, reason, rating, posted_on, fate, words) ORDER BY change, position) AS changes
FROM told
GROUP BY product_id, product_title, total, turn
ORDER BY turn;
