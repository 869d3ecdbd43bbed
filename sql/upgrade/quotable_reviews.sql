-- The reviews of the greatest date that are not hidden, with what was scored of them and what a shopper sees.
SELECT
    version, product_id, review_id, rating, language,
    coalesce(content_title, title) AS title,
    coalesce(content_text, text) AS text,
    reviews.title AS shown_title,
    reviews.text AS shown_text
FROM stored_ranks
SEMI JOIN (FROM stored_runs WHERE is_quoted) USING (version)
JOIN reviews USING (product_id, review_id)
ANTI JOIN (FROM review_overrides WHERE action = 'hide') USING (product_id, review_id);
