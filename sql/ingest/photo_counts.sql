-- How many photos of reviews are local files, and how many photos of any kind are URLs.
SELECT count(*) FILTER (of_review AND NOT regexp_matches(photo, $url)), count(*) FILTER (regexp_matches(photo, $url))
FROM (
    SELECT unnest(photos) AS photo, true AS of_review FROM reviews
    UNION ALL
    SELECT unnest(photos), false FROM products
);
