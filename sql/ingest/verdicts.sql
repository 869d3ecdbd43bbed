-- Decides for every row of the touched products whether it is kept. `reason` is NULL for those that are.
CREATE TABLE verdicts AS
SELECT
    file,
    row_number,
    product_id,
    review_id,
    false AS is_renamed,
    CASE
        WHEN problem IS NOT NULL THEN problem
        WHEN row_number > min(row_number) OVER same_row THEN 'duplicate: equals row ' || min(row_number) OVER same_row
        -- Before `unfit`, so that a later file can hide a review.
        WHEN file < last_file THEN 'superseded: also in ' || $names[last_file + 1]
        WHEN later_file IS NOT NULL THEN 'superseded: also in ' || $names[later_file + 1]
        WHEN unfit IS NOT NULL THEN unfit
        WHEN file <= withdrawing_file THEN 'not published: by its id in ' || $names[withdrawing_file + 1]
        -- Within a file, the order of the rows does not tell which verdict is the later.
        ELSE 'not published: as row ' || min(row_number) FILTER (is_withdrawn AND file = last_file) OVER same_key || ', of the same id'
    END AS reason
FROM (SELECT *, max(file) OVER (PARTITION BY product_id, review_id, is_other) AS last_file FROM listed)
LEFT JOIN outdated USING (file, identity)
LEFT JOIN (SELECT review_id, max(file) AS withdrawing_file FROM withdrawals GROUP BY review_id) USING (review_id)
WINDOW same_row AS (PARTITION BY file, row_hash, product_id), same_key AS (PARTITION BY product_id, review_id, is_other);
