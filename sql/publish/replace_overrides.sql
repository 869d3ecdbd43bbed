-- The overrides as they are now. They hold for every date.
DELETE FROM review_overrides;
INSERT INTO review_overrides BY NAME FROM incoming;
DELETE FROM stored_lost_reviews;
INSERT INTO stored_lost_reviews BY NAME FROM incoming_lost;
