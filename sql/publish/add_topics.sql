-- Some whole products' passages that have a topic, what they add up to, and those that are highlights.
INSERT INTO review_topics BY NAME
SELECT
    as_of,
    run_id,
    product_id,
    review_id,
    lower(label) AS topic_id,
    quote,
    CASE polarity WHEN 1 THEN 'pro' WHEN -1 THEN 'con' END AS polarity
FROM incoming, this_run
ORDER BY product_id, review_id, topic_id, quote;

INSERT INTO highlights BY NAME
SELECT
    as_of,
    run_id,
    product_id,
    highlight AS position,
    lower(label) AS topic_id,
    if(polarity = 1, 'pro', 'con') AS polarity,
    review_id,
    quote
FROM incoming, this_run
WHERE highlight IS NOT NULL
ORDER BY product_id, position;

INSERT INTO topics BY NAME
WITH raised AS (
    SELECT product_id, label, reviews_read, is_sample, review_id, rating, sum(polarity) AS verdict FROM incoming GROUP BY ALL
)
SELECT
    as_of,
    run_id,
    product_id,
    lower(label) AS topic_id,
    label,
    count(*) AS reviews,
    round(avg(rating), 6) AS mean_rating,
    count_if(verdict > 0) AS pros,
    count_if(verdict < 0) AS cons,
    reviews_read,
    is_sample
FROM raised, this_run
GROUP BY ALL
ORDER BY product_id, reviews DESC, topic_id;
