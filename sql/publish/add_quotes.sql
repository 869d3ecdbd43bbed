-- What quotes the reviews of one work item's new versions: flags, reasons, topics and alerts.
INSERT INTO stored_flags BY NAME
SELECT version, product_id, review_id, unnest(flags, recursive := true)
FROM incoming_ranks JOIN numbered USING (product_id)
ORDER BY version, product_id, review_id;

INSERT INTO stored_reasons BY NAME
SELECT version, lower(hex(basis)) AS basis, incoming_reasons.*
FROM incoming_reasons JOIN numbered USING (product_id)
ORDER BY version, product_id, review_id, position;

INSERT INTO stored_quotes BY NAME
SELECT version, product_id, review_id, topic_id, quote, CASE polarity WHEN 1 THEN 'pro' WHEN -1 THEN 'con' END AS polarity
FROM incoming_quotes JOIN numbered USING (product_id)
ORDER BY version, product_id, review_id, topic_id, quote;

-- A review that says as much for a topic as against it counts for both sides.
INSERT INTO stored_topics BY NAME
WITH raised AS (
    SELECT product_id, topic_id, label, reviews_read, review_id, rating, count_if(polarity > 0) AS praise, count_if(polarity < 0) AS blame
    FROM incoming_quotes
    GROUP BY ALL
)
SELECT
    version,
    product_id,
    topic_id,
    label,
    count(*) AS reviews,
    round(avg(rating), 6) AS mean_rating,
    count_if(praise >= greatest(1, blame)) AS pros,
    count_if(blame >= greatest(1, praise)) AS cons,
    reviews_read,
    false AS is_sample
FROM raised JOIN numbered USING (product_id)
GROUP BY ALL
ORDER BY version, product_id, reviews DESC, topic_id;

INSERT INTO stored_labels BY NAME
SELECT version, incoming_labels.* FROM incoming_labels JOIN numbered USING (product_id) ORDER BY ALL;

INSERT INTO stored_alerts BY NAME
SELECT version, 'safety' AS kind, incoming_safety.* FROM incoming_safety JOIN numbered USING (product_id) ORDER BY ALL;

INSERT INTO stored_alerts BY NAME
SELECT version, 'rising' AS kind, incoming_rising.* FROM incoming_rising JOIN numbered USING (product_id) ORDER BY ALL;

INSERT INTO stored_rises BY NAME
SELECT version, incoming_rises.* FROM incoming_rises JOIN numbered USING (product_id) ORDER BY ALL;
