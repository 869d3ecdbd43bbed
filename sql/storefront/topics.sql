-- What a product's reviewers discuss, the commonest first.
SELECT label, reviews, mean_rating, pros, cons FROM page_topics WHERE product_id = $product ORDER BY reviews DESC, topic_id;
