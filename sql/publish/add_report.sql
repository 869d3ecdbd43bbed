-- The run's figures, its rejects and its own row.
INSERT INTO metrics BY NAME SELECT as_of, run_id, new_metrics.* FROM new_metrics, this_run;
INSERT INTO comparisons BY NAME SELECT as_of, run_id, new_comparisons.* FROM new_comparisons, this_run;
INSERT INTO product_metrics BY NAME SELECT as_of, run_id, new_product_metrics.* FROM new_product_metrics, this_run;
INSERT INTO rejects BY NAME SELECT run_id, new_rejects.* FROM new_rejects, this_run;
INSERT INTO runs BY NAME
SELECT
    this_run.*,
    new_counts.*,
    -- Tonight's run is no backfill, even after somebody has mistyped a date in the future.
    as_of <> started_at::DATE AND EXISTS (FROM runs WHERE runs.as_of > this_run.as_of) AS is_backfill
FROM this_run, new_counts;
