-- The last year's nights. Backfills are left out, since they were judged on later votes.
SELECT
    runs.as_of, metric, metrics.ranker, metrics.ranker = runs.ranker AS is_used, value,
    coalesce(ci_low, value) AS ci_low, coalesce(ci_high, value) AS ci_high
FROM metrics
JOIN runs USING (run_id)
WHERE NOT is_backfill AND split = $split AND runs.as_of > $as_of - INTERVAL 1 YEAR
ORDER BY runs.as_of;
