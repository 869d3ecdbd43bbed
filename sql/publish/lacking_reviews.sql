-- The places of the bucket's reviews that the table reviews lacks.
SELECT place FROM wanted_reviews WHERE bucket = $bucket ORDER BY place;
