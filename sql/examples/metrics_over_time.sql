-- Each night's figures on test products, beside the baselines.
-- Backfills are left out: they were judged by later votes.
SELECT
    runs.as_of,
    runs.ranker,
    metrics.metric,
    round(max(value) FILTER (metrics.ranker = runs.ranker), 3) AS value,
    round(max(value) FILTER (metrics.ranker = 'length'), 3) AS longest_first,
    round(max(value) FILTER (metrics.ranker = 'random'), 3) AS random,
    max(metrics.products) AS products
FROM metrics
JOIN runs USING (run_id)
WHERE metrics.split = 'test' AND NOT runs.is_backfill
GROUP BY runs.as_of, runs.ranker, metrics.metric
ORDER BY runs.as_of, metrics.metric;
