-- A run's figures, with the ranker's lead over each baseline. Without an interval, both ends are the value.
SELECT
    metrics.ranker, metrics.split, metrics.metric, value, metrics.products,
    metrics.ci_low IS NOT NULL AS has_interval,
    coalesce(metrics.ci_low, value) AS ci_low, coalesce(metrics.ci_high, value) AS ci_high,
    difference, comparisons.ci_low AS lead_low, comparisons.ci_high AS lead_high
FROM metrics
LEFT JOIN comparisons
    ON (comparisons.run_id, baseline, comparisons.split, comparisons.metric) = (metrics.run_id, metrics.ranker, metrics.split, metrics.metric)
WHERE metrics.run_id = $run_id
ORDER BY difference IS NOT NULL, metrics.ranker;
