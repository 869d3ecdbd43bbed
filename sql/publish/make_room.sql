-- Removes what the run in `this_run` replaces: its date, the current tables, and a demo that came before real data.
CREATE TEMPORARY TABLE replaced AS
SELECT runs.run_id
FROM runs, this_run
WHERE runs.as_of = this_run.as_of OR runs.run_id = this_run.run_id OR (runs.is_synthetic AND NOT this_run.is_synthetic);

DELETE FROM ranked_reviews WHERE run_id IN (FROM replaced);
DELETE FROM metrics WHERE run_id IN (FROM replaced);
DELETE FROM comparisons WHERE run_id IN (FROM replaced);
DELETE FROM product_metrics WHERE run_id IN (FROM replaced);
DELETE FROM rejects WHERE run_id IN (FROM replaced);
DELETE FROM runs WHERE run_id IN (FROM replaced);
DELETE FROM reviews;
DELETE FROM products;
