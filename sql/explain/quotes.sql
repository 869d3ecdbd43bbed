-- Some of what a product's reviewers say on each topic. A hash chooses the quotes.
SELECT label, quote
FROM review_topics JOIN topics USING (product_id, topic_id)
WHERE product_id = $product
QUALIFY row_number() OVER (PARTITION BY topic_id ORDER BY md5(quote)) <= 40;
