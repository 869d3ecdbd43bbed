-- The products that share a long text with a touched one, since that can decide a review's split, or that share a
-- review, which may have moved. Run until it adds nothing.
INSERT INTO touched
WITH shared AS (
    SELECT text_hash, identity FROM ledger_rows SEMI JOIN touched USING (product_id)
    UNION ALL
    SELECT text_hash, identity FROM former_rows SEMI JOIN touched USING (product_id)
)
SELECT DISTINCT product_id
FROM ledger_rows
ANTI JOIN touched USING (product_id)
WHERE text_hash IN (SELECT text_hash FROM shared) OR identity IN (SELECT identity FROM shared);
