-- Reasons, flags and topics quote their review, so they leave with it. Only those of the greatest date are kept.
DELETE FROM reasons WHERE run_id NOT IN (SELECT run_id FROM runs ORDER BY as_of DESC LIMIT 1);
DELETE FROM reasons
WHERE NOT EXISTS (FROM reviews WHERE reviews.product_id = reasons.product_id AND reviews.review_id = reasons.review_id);

DELETE FROM review_flags WHERE run_id NOT IN (SELECT run_id FROM runs ORDER BY as_of DESC LIMIT 1);
DELETE FROM review_flags AS flags
WHERE NOT EXISTS (FROM reviews WHERE reviews.product_id = flags.product_id AND reviews.review_id = flags.review_id);

-- A run for an earlier date can also hide or remove a review that the greatest date quotes.
CREATE TEMPORARY VIEW quotable AS
SELECT product_id, review_id FROM reviews
ANTI JOIN (FROM review_overrides WHERE action = 'hide') USING (product_id, review_id);

DELETE FROM topics WHERE run_id NOT IN (SELECT run_id FROM runs ORDER BY as_of DESC LIMIT 1);

DELETE FROM review_topics WHERE run_id NOT IN (SELECT run_id FROM runs ORDER BY as_of DESC LIMIT 1);
DELETE FROM review_topics AS quoted
WHERE NOT EXISTS (FROM quotable WHERE quotable.product_id = quoted.product_id AND quotable.review_id = quoted.review_id);

DELETE FROM highlights WHERE run_id NOT IN (SELECT run_id FROM runs ORDER BY as_of DESC LIMIT 1);
DELETE FROM highlights AS quoted
WHERE NOT EXISTS (FROM quotable WHERE quotable.product_id = quoted.product_id AND quotable.review_id = quoted.review_id);
