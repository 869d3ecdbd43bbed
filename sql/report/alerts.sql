-- The alerts with their latest evidence: the new ones first, safety before rising, then the latest first.
-- `turn` counts among the alerts that are as new and of the same kind, and `alike` is their number.
WITH evidence AS (
    -- One passage stands for its review.
    SELECT product_id, kind, label, review_id, bool_or(is_new) AS is_new, first(quote ORDER BY length(quote) DESC, quote) AS quote
    FROM complaint_alerts
    ANTI JOIN (FROM review_overrides WHERE action = 'hide') USING (product_id, review_id)
    GROUP BY product_id, kind, label, review_id
),
alerts AS (
    SELECT
        product_id, kind, label, bool_or(is_new) AS is_new, count(*) AS reviews, max(posted_at)::DATE AS latest_on,
        list(
            struct_pack(review_id, quote := left(quote, 1000), posted_on := posted_at::DATE, is_new)
            ORDER BY is_new DESC, posted_at DESC NULLS LAST, review_id
        )[:$quotes] AS quotes
    FROM evidence
    JOIN (SELECT product_id, review_id, posted_at FROM reviews) USING (product_id, review_id)
    GROUP BY product_id, kind, label
)
SELECT
    alerts.*,
    left(title, 240) AS product_title,
    row_number() OVER (alike ORDER BY latest_on DESC NULLS LAST, reviews DESC, product_id, label) AS turn,
    count(*) OVER alike AS alike
FROM alerts
JOIN products USING (product_id)
WINDOW alike AS (PARTITION BY is_new, kind)
QUALIFY turn <= $most
ORDER BY is_new DESC, kind = 'safety' DESC, turn;
