-- A run's figures, with the ranker's lead over each baseline.
SELECT
    metrics.ranker, metrics.split, metrics.metric, value, metrics.ci_low, metrics.ci_high, metrics.products,
    difference, comparisons.ci_low AS lead_low, comparisons.ci_high AS lead_high
FROM metrics
LEFT JOIN comparisons
    ON (comparisons.run_id, baseline, comparisons.split, comparisons.metric) = (metrics.run_id, metrics.ranker, metrics.split, metrics.metric)
WHERE metrics.run_id = $run_id
ORDER BY difference IS NOT NULL, metrics.ranker;
