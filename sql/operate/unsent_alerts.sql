-- The alerts with news that was found after the last notification, hazards first. It holds no review's text.
SELECT product_id, any_value(title) AS title, kind, label, count(DISTINCT review_id) AS reviews, max(found_at) AS found_at
FROM complaint_alerts
JOIN (SELECT product_id, review_id, finding AS kind, found_at FROM stored_findings WHERE is_news) USING (product_id, review_id, kind)
LEFT JOIN products USING (product_id)
WHERE found_at > $since
GROUP BY product_id, kind, label
ORDER BY kind DESC, reviews DESC, product_id, label;
