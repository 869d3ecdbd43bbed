-- The five reviews that our page and each of the shop's sorts would show, from all the places of some pages.
-- model/display/control.py sorts a control's pages in the same way.
CREATE OR REPLACE TEMPORARY TABLE first_five AS
WITH listed AS (
    SELECT
        product_id, review_product_id, review_id, display_rank, posted_at, coalesce(votes, 0) AS votes,
        length(concat_ws(chr(10), title, text)) AS characters
    FROM places
    WHERE arm <> 'control'
),
sorted AS (
    SELECT
        product_id, review_product_id, review_id, characters,
        display_rank::BIGINT AS ours,
        row_number() OVER (PARTITION BY product_id ORDER BY votes DESC, posted_at DESC NULLS LAST, review_id) AS votes,
        row_number() OVER (PARTITION BY product_id ORDER BY posted_at DESC NULLS LAST, review_id) AS newest,
        row_number() OVER (PARTITION BY product_id ORDER BY characters DESC, posted_at DESC NULLS LAST, review_id) AS longest
    FROM listed
)
SELECT sort, place, characters, places.*, flags, coalesce(is_junk, false) AS is_junk, coalesce(is_repeat, false) AS is_repeat
FROM (UNPIVOT sorted ON ours, votes, newest, longest INTO NAME sort VALUE place)
JOIN places USING (product_id, review_product_id, review_id)
LEFT JOIN flagged USING (review_product_id, review_id)
WHERE place <= 5;
