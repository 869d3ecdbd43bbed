-- Reasons and flags quote their review, so they leave with it. Only those of the greatest date are kept.
DELETE FROM reasons WHERE run_id NOT IN (SELECT run_id FROM runs ORDER BY as_of DESC LIMIT 1);
DELETE FROM reasons
WHERE NOT EXISTS (FROM reviews WHERE reviews.product_id = reasons.product_id AND reviews.review_id = reasons.review_id);

DELETE FROM review_flags WHERE run_id NOT IN (SELECT run_id FROM runs ORDER BY as_of DESC LIMIT 1);
DELETE FROM review_flags AS flags
WHERE NOT EXISTS (FROM reviews WHERE reviews.product_id = flags.product_id AND reviews.review_id = flags.review_id);
