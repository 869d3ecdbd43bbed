-- What the notice must know of the reviews, and of the run that ranked them.
SELECT
    ranker,
    if(control_share > 0, control_sort, NULL) AS control_sort,
    EXISTS (FROM reviews WHERE verified) AS has_verified,
    EXISTS (FROM reviews WHERE votes > 0) AS has_votes,
    EXISTS (FROM products WHERE group_id IS NOT NULL) AS has_variants
FROM runs
WHERE as_of = $as_of;
