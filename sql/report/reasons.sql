-- What the score rewards most in the reviews in `shown`, where there is evidence to show.
SELECT product_id, review_id, list([reason, evidence] ORDER BY position)[:2]
FROM reasons
SEMI JOIN shown USING (product_id, review_id)
WHERE position >= 1 AND contribution > 0 AND evidence > '' AND reason NOT IN ('wording', 'style', 'review match', 'description match')
GROUP BY product_id, review_id;
