-- How many reviews are flagged, and whether the pages of the date $previous are still kept.
SELECT
    (
        SELECT count(DISTINCT (product_id, review_id))
        FROM review_flags ANTI JOIN (FROM review_overrides WHERE action = 'hide') USING (product_id, review_id)
    ) AS flagged,
    EXISTS (FROM page_places WHERE as_of = $previous::DATE) AS is_previous_kept;
