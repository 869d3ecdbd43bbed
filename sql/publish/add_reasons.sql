-- The reasons of some of the reviews that are shown first.
INSERT INTO reasons BY NAME
SELECT as_of, run_id, incoming.* FROM incoming, this_run ORDER BY product_id, review_id, position;
