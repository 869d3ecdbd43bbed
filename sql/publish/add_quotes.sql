-- What quotes the reviews of one work item's new versions: flags, reasons, topics and alerts.
INSERT INTO stored_flags BY NAME
SELECT version, product_id, review_id, unnest(flags, recursive := true)
FROM incoming_ranks JOIN numbered USING (product_id)
ORDER BY version, product_id, review_id;

INSERT INTO stored_reasons BY NAME
SELECT version, lower(hex(basis)) AS basis, incoming_reasons.*
FROM incoming_reasons JOIN numbered USING (product_id)
ORDER BY version, product_id, review_id, position;

INSERT INTO stored_topics BY NAME
SELECT version, incoming_topics.* REPLACE (round(mean_rating, 6) AS mean_rating), false AS is_sample
FROM incoming_topics JOIN numbered USING (product_id)
ORDER BY version, product_id, reviews DESC, topic_id;

INSERT INTO stored_labels BY NAME
SELECT version, incoming_labels.* FROM incoming_labels JOIN numbered USING (product_id) ORDER BY ALL;

INSERT INTO stored_alerts BY NAME
SELECT version, 'safety' AS kind, incoming_safety.* FROM incoming_safety JOIN numbered USING (product_id) ORDER BY ALL;

INSERT INTO stored_alerts BY NAME
SELECT version, 'rising' AS kind, incoming_rising.* FROM incoming_rising JOIN numbered USING (product_id) ORDER BY ALL;

INSERT INTO stored_rises BY NAME
SELECT version, incoming_rises.* FROM incoming_rises JOIN numbered USING (product_id) ORDER BY ALL;
