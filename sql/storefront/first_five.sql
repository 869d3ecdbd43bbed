-- The five reviews that our page and each of the shop's sorts would show, from all the places of some pages.
-- model/display/control.py sorts a control's pages in the same way.
-- Most of the places' bytes are their texts, so only the five get theirs.
CREATE OR REPLACE TEMPORARY TABLE listed AS
SELECT * EXCLUDE (title, text, flags), coalesce(length(title) + 1 + length(text), length(title), length(text), 0) AS characters
FROM places
WHERE arm <> 'control';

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
chosen AS MATERIALIZED (SELECT sort, place, listed.* FROM sorted JOIN listed ON listed.rowid = entry)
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
JOIN reviews ON reviews.product_id = chosen.review_product_id AND reviews.review_id = chosen.review_id
LEFT JOIN flagged ON flagged.review_product_id = chosen.review_product_id AND flagged.review_id = chosen.review_id;
