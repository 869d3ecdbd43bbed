-- The five reviews that our page and each of the shop's sorts would show, from all the places of some pages.
-- model/display/control.py sorts a control's pages in the same way.
-- Most of the places' bytes are their texts, so only the five get theirs. Asking by rowid reads no other review's.
CREATE OR REPLACE TEMPORARY TABLE listed AS
WITH ranked AS MATERIALIZED (SELECT * EXCLUDE (title, text, flags) FROM places WHERE arm <> 'control'),
named AS (SELECT DISTINCT review_product_id AS product_id FROM ranked),
measured AS MATERIALIZED (
    SELECT product_id AS review_product_id, review_id, coalesce(length(title) + 1 + length(text), length(title), length(text), 0) AS characters
    FROM reviews
    WHERE rowid IN (SELECT reviews.rowid FROM reviews SEMI JOIN named USING (product_id))
)
FROM ranked JOIN measured USING (review_product_id, review_id);

CREATE OR REPLACE TEMPORARY TABLE first_five AS
WITH sorted AS (
    SELECT 'ours' AS sort, rowid AS entry, display_rank::BIGINT AS place FROM listed WHERE place <= 5
    UNION ALL
    SELECT 'votes', rowid, row_number() OVER (PARTITION BY product_id ORDER BY coalesce(votes, 0) DESC, posted_at DESC NULLS LAST, review_id) AS place
    FROM listed QUALIFY place <= 5
    UNION ALL
    SELECT 'newest', rowid, row_number() OVER (PARTITION BY product_id ORDER BY posted_at DESC NULLS LAST, review_id) AS place
    FROM listed QUALIFY place <= 5
    UNION ALL
    SELECT 'longest', rowid, row_number() OVER (PARTITION BY product_id ORDER BY characters DESC, posted_at DESC NULLS LAST, review_id) AS place
    FROM listed QUALIFY place <= 5
),
chosen AS MATERIALIZED (SELECT sort, place, listed.* FROM sorted JOIN listed ON listed.rowid = entry),
texts AS MATERIALIZED (
    SELECT product_id AS review_product_id, review_id, title, text
    FROM reviews
    WHERE rowid IN (
        SELECT reviews.rowid FROM reviews SEMI JOIN chosen ON review_product_id = reviews.product_id AND chosen.review_id = reviews.review_id
    )
)
-- `read` is what a shopper sees before opening a review: our excerpt, or the opening of the shop's review.
SELECT
    chosen.*,
    title,
    text,
    CASE
        WHEN sort = 'ours' AND text <> '' THEN coalesce(excerpt, '')
        WHEN length(text) > getvariable('opening') THEN left(text, getvariable('opening')) || '…'
        ELSE coalesce(text, '')
    END AS read,
    flags,
    coalesce(is_junk, false) AS is_junk,
    coalesce(is_repeat, false) AS is_repeat
FROM chosen
JOIN texts USING (review_product_id, review_id)
LEFT JOIN flagged USING (review_product_id, review_id);
