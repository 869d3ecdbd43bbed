-- Removes what the run in `this_run` replaces: its date, the current tables, and a demo that came before real data.
DELETE FROM runs
USING this_run
WHERE runs.as_of = this_run.as_of OR runs.run_id = this_run.run_id OR (runs.is_synthetic AND NOT this_run.is_synthetic);

-- A user drops a date by deleting its run, and its rows follow here.
DELETE FROM ranked_reviews WHERE run_id NOT IN (SELECT run_id FROM runs);
DELETE FROM metrics WHERE run_id NOT IN (SELECT run_id FROM runs);
DELETE FROM comparisons WHERE run_id NOT IN (SELECT run_id FROM runs);
DELETE FROM product_metrics WHERE run_id NOT IN (SELECT run_id FROM runs);
DELETE FROM star_mix WHERE run_id NOT IN (SELECT run_id FROM runs);
DELETE FROM rejects WHERE run_id NOT IN (SELECT run_id FROM runs);
DELETE FROM reviews;
DELETE FROM products;
DELETE FROM photos;
