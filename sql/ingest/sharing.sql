-- The other products that have a long text that came or went, since that can decide a review's split, or a
-- review that may have moved or been withdrawn. A verdict depends on other products' rows, and never on their verdicts.
SELECT DISTINCT ledger_bucket, product_id
FROM mates
ANTI JOIN touched USING (product_id)
WHERE text_hash IN (SELECT text_hash FROM changes)
    -- One row's own split holds for all texts of its product.
    OR (text_hash IN (SELECT text_hash FROM own_hashes) AND EXISTS (FROM changes WHERE own_split IS NOT NULL))
    OR identity IN (SELECT identity FROM changes UNION ALL SELECT identity FROM own_hashes)
    OR review_id IN (SELECT review_id FROM changes);
