-- The reviews that came into a page's first five since the night before, and those that went. A new order is no change.
WITH latest AS (
    FROM page_places WHERE language IS NULL AND position <= 5 AND as_of = (SELECT max(as_of) FROM runs)
),
earlier AS (
    FROM page_places
    WHERE language IS NULL AND position <= 5
        AND as_of = (SELECT max(as_of) FROM runs WHERE NOT is_backfill AND as_of < (SELECT max(as_of) FROM runs))
)
SELECT product_id, 'came' AS change, position, review_product_id, review_id, reason
FROM latest ANTI JOIN earlier USING (product_id, review_product_id, review_id)
WHERE EXISTS (FROM earlier)
UNION ALL
SELECT product_id, 'went', position, review_product_id, review_id, reason
FROM earlier ANTI JOIN latest USING (product_id, review_product_id, review_id)
ORDER BY product_id, change, position;
