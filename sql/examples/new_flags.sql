-- The flags that the latest date is the first to have, except on hidden reviews. Those with votes are the likeliest mistakes.
SELECT product_id, review_id, flag, evidence, votes, rating, title, text
FROM review_flags
SEMI JOIN (SELECT product_id, review_id, finding AS flag, found_on AS as_of FROM stored_findings WHERE is_news)
    USING (product_id, review_id, flag, as_of)
ANTI JOIN (FROM review_overrides WHERE action = 'hide') USING (product_id, review_id)
JOIN reviews USING (product_id, review_id)
ORDER BY votes DESC NULLS LAST, product_id, review_id, flag;
