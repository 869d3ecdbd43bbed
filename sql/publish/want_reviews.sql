-- Some of the changed products' reviews as they are now, each with its place in its bucket.
INSERT INTO wanted_reviews SELECT bucket, place, review_hash(review) FROM incoming AS review;
