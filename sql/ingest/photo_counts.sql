-- How many photos are local files of reviews, URLs of reviews, and URLs of any kind.
SELECT count(*) FILTER (of_review AND NOT is_url), count(*) FILTER (of_review AND is_url), count(*) FILTER (is_url)
FROM (
    SELECT regexp_matches(unnest(photos), $url) AS is_url, true AS of_review FROM reviews
    UNION ALL
    SELECT regexp_matches(unnest(photos), $url), false FROM products
);
