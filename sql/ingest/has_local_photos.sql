-- Whether any review has a photo that is not a URL.
SELECT count(*) > 0 FROM (SELECT unnest(photos) AS photo FROM reviews) WHERE NOT regexp_matches(photo, $url);
