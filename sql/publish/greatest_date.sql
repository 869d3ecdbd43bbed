-- The date that top_reviews shows.
SELECT max(as_of) FROM runs;
