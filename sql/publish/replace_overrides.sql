-- The overrides as they are now. They hold for every date. The run's hidden reviews are counted bucket by bucket.
DELETE FROM review_overrides;
INSERT INTO review_overrides BY NAME FROM incoming;

CREATE TEMPORARY TABLE hidden_tally (stars INTEGER, hidden BIGINT, reviews BIGINT);
