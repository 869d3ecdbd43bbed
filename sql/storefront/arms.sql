-- Each product's arm, with its votes when the test began and those that it has gained since.
-- Variants share their page and their arm, so `unit` names them together.
WITH recorded AS (
    SELECT
        product_id,
        review_id,
        min(as_of) AS first_seen,
        arg_min(coalesce(votes, 0), as_of) AS first_votes,
        arg_max(coalesce(votes, 0), as_of) FILTER (as_of <= $start) AS votes_at_start,
        arg_max(coalesce(votes, 0), as_of) AS last_votes
    FROM vote_history
    WHERE as_of <= $end
    GROUP BY product_id, review_id
),
gained AS (
    -- An old review that is imported during the test brings its votes along. A new review has earned all of its own.
    SELECT
        product_id,
        count(*) FILTER (coalesce(first_seen, posted_at::DATE, $start) <= $start) AS reviews_before,
        sum(votes_at_start) AS votes_before,
        sum(greatest(0, last_votes - coalesce(votes_at_start, if(posted_at >= $start, 0, first_votes)))) AS new_votes
    FROM reviews
    LEFT JOIN recorded USING (product_id, review_id)
    GROUP BY product_id
)
SELECT
    product_id,
    coalesce('group ' || group_id, 'product ' || product_id) AS unit,
    arm = 'control' AS is_control,
    coalesce(reviews_before, 0)::DOUBLE AS reviews_before,
    coalesce(votes_before, 0)::DOUBLE AS votes_before,
    coalesce(new_votes, 0)::DOUBLE AS new_votes
FROM product_arms
JOIN products USING (product_id)
LEFT JOIN gained USING (product_id)
WHERE run_id = $run_id
ORDER BY product_id;
