-- The strongest reasons of the reviews in `shown`.
SELECT product_id, review_id, string_agg(reason || coalesce(' (' || evidence || ')', ''), '; ' ORDER BY position)
FROM reasons
SEMI JOIN shown USING (product_id, review_id)
WHERE position BETWEEN 1 AND 3 AND contribution > 0
GROUP BY product_id, review_id;
