-- The reviews whose rank changed most between the last two dates. A positive `rise` is a move towards the top.
SELECT
    product_id,
    review_id,
    earlier.rank AS earlier_rank,
    latest.rank AS latest_rank,
    earlier.rank - latest.rank AS rise,
    left(concat_ws(': ', latest.title, latest.text), 80) AS review
FROM top_reviews AS latest
JOIN ranked_reviews AS earlier USING (product_id, review_id)
WHERE earlier.as_of = (SELECT max(as_of) FROM runs WHERE as_of < (SELECT max(as_of) FROM runs))
    AND earlier.rank <> latest.rank
ORDER BY abs(rise) DESC, latest_rank, product_id, review_id
LIMIT 20;
