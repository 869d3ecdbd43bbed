-- Complaints that are new or growing beyond chance, the latest first.
SELECT
    product_id,
    label,
    count(DISTINCT review_id) AS recent_complaints,
    min(posted_at)::DATE AS since,
    max(posted_at)::DATE AS latest,
    min(chance) AS chance,
    arg_max(quote, (posted_at, quote)) AS example
FROM complaint_alerts
JOIN (SELECT product_id, review_id, posted_at FROM reviews) USING (product_id, review_id)
WHERE kind = 'rising'
GROUP BY product_id, label
ORDER BY latest DESC, product_id, label
LIMIT 20;
