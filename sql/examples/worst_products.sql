-- The products whose latest ranking agrees least with their votes.
-- Train products are left out: the model has seen their votes.
SELECT product_id, products.title, product_metrics.split, round(value, 3) AS ndcg_at_5
FROM product_metrics
JOIN products USING (product_id)
WHERE as_of = (SELECT max(as_of) FROM runs) AND metric = 'ndcg@5' AND product_metrics.split <> 'train'
ORDER BY value, product_id
LIMIT 20;
