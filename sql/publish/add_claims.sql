-- The highlights of one work item's new versions, as the encoder has checked them.
INSERT INTO stored_highlights BY NAME
SELECT
    version,
    product_id,
    row_number() OVER (PARTITION BY product_id ORDER BY place) AS position,
    topic_id,
    if(lists % 2 = 0, 'pro', 'con') AS polarity,
    review_id,
    quote
FROM incoming_highlights JOIN numbered USING (product_id)
ORDER BY version, product_id, position;

INSERT INTO stored_checks BY NAME
SELECT DISTINCT version, incoming_checks.* FROM incoming_checks JOIN numbered USING (product_id) ORDER BY ALL;
