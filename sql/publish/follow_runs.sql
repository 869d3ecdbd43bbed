-- A date is dropped by deleting its run, and its rows follow here.
DELETE FROM ranked_reviews WHERE run_id NOT IN (SELECT run_id FROM runs);
DELETE FROM metrics WHERE run_id NOT IN (SELECT run_id FROM runs);
DELETE FROM comparisons WHERE run_id NOT IN (SELECT run_id FROM runs);
DELETE FROM product_metrics WHERE run_id NOT IN (SELECT run_id FROM runs);
DELETE FROM star_mix WHERE run_id NOT IN (SELECT run_id FROM runs);
DELETE FROM rejects WHERE run_id NOT IN (SELECT run_id FROM runs);
DELETE FROM reasons WHERE run_id NOT IN (SELECT run_id FROM runs);
DELETE FROM review_flags WHERE run_id NOT IN (SELECT run_id FROM runs);
DELETE FROM page_places WHERE run_id NOT IN (SELECT run_id FROM runs);
DELETE FROM hidden_counts WHERE run_id NOT IN (SELECT run_id FROM runs);
DELETE FROM topics WHERE run_id NOT IN (SELECT run_id FROM runs);
DELETE FROM review_topics WHERE run_id NOT IN (SELECT run_id FROM runs);
DELETE FROM highlights WHERE run_id NOT IN (SELECT run_id FROM runs);
DELETE FROM product_arms WHERE run_id NOT IN (SELECT run_id FROM runs);
