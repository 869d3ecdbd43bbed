-- The labels of a product's topics, the commonest first.
SELECT label FROM topics WHERE product_id = $product ORDER BY reviews DESC, topic_id;
