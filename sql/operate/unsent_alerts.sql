-- The alerts with news that was found after the last notification, hazards first. It holds no review's text.
-- What a backfill of past years found, or what was sent long before the note of it was lost, is no news any more.
WITH evidence AS (
    SELECT product_id, kind, label, review_id, if(found_at > $since AND found_on >= as_of - 30, found_at, NULL) AS unsent_at
    FROM complaint_alerts
    LEFT JOIN (SELECT product_id, review_id, finding AS kind, found_at FROM stored_findings WHERE is_news)
        USING (product_id, review_id, kind)
)
SELECT
    product_id,
    any_value(title) AS title,
    kind,
    label,
    -- A rise is told once, with all of its reviews. Each report of a hazard is told.
    count(DISTINCT review_id) FILTER (kind = 'rising' OR unsent_at IS NOT NULL) AS reviews,
    max(unsent_at) AS found_at
FROM evidence LEFT JOIN products USING (product_id)
GROUP BY product_id, kind, label
HAVING max(unsent_at) IS NOT NULL
ORDER BY kind DESC, reviews DESC, product_id, label;
