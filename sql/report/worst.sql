-- The products whose ranking agrees least with their votes. Train products, whose votes the model has seen, count
-- only if there are no others.
WITH worst AS (
    FROM product_metrics
    WHERE run_id = $run_id AND metric = 'ndcg@5'
    QUALIFY split <> 'train' OR bool_and(split = 'train') OVER ()
    ORDER BY value, product_id
    LIMIT 15
)
SELECT product_id, left(any_value(products.title), 240) AS product_title, worst.split, value, count(label) AS voted
FROM worst
JOIN products USING (product_id)
JOIN reviews USING (product_id)
GROUP BY product_id, worst.split, value
ORDER BY value, product_id;
