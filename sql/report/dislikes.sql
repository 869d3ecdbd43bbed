-- The topics that the most reviews complain of. Labels differ by product, so a topic takes the one with most complaints.
WITH chosen AS (
    SELECT topic_id, sum(cons)::BIGINT AS cons, sum(pros)::BIGINT AS pros, count_if(cons > 0)::BIGINT AS products
    FROM topics
    GROUP BY topic_id
    HAVING sum(cons) > 0
    ORDER BY cons DESC, topic_id
    LIMIT $most
),
disliked AS (
    FROM topics SEMI JOIN chosen USING (topic_id) WHERE cons > 0
),
named AS (
    SELECT topic_id, first(label ORDER BY cons DESC, label) AS label
    FROM (SELECT topic_id, label, sum(cons) AS cons FROM disliked GROUP BY topic_id, label)
    GROUP BY topic_id
),
worst AS (
    SELECT topic_id, list(struct_pack(product_id, product_title := left(title, 240), cons, reviews_read) ORDER BY cons DESC, product_id) AS worst
    FROM (FROM disliked QUALIFY row_number() OVER (PARTITION BY topic_id ORDER BY cons DESC, product_id) <= $products)
    JOIN products USING (product_id)
    GROUP BY topic_id
),
quoted AS (
    SELECT topic_id, struct_pack(text := left(quote, 1000), product_id, product_title := left(title, 240)) AS quote
    FROM highlights
    JOIN disliked USING (product_id, topic_id)
    JOIN named USING (topic_id)
    JOIN products USING (product_id)
    ANTI JOIN (FROM review_overrides WHERE action = 'hide') USING (product_id, review_id)
    WHERE polarity = 'con'
    QUALIFY row_number() OVER (PARTITION BY topic_id ORDER BY disliked.label <> named.label, cons DESC, product_id, position) = 1
)
SELECT label, cons, pros, products, worst, quote
FROM chosen
JOIN named USING (topic_id)
JOIN worst USING (topic_id)
LEFT JOIN quoted USING (topic_id)
ORDER BY cons DESC, topic_id;
