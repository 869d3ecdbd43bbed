-- How many products there are, and how many of those that votes can judge were trained on. And whether there are topics.
SELECT
    (SELECT count(*) FROM products) AS products,
    EXISTS (FROM topics) AS has_topics,
    (SELECT count(*) FROM product_metrics WHERE run_id = $run_id AND metric = 'ndcg@5' AND split = 'train') AS trained_on;
