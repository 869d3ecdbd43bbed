-- Adds the products of these buckets whose row in the products files is new, changed or gone.
INSERT INTO compared
SELECT coalesce(described.ledger_bucket, earlier.ledger_bucket), product_id, true
FROM described
FULL JOIN (FROM earlier_index WHERE ledger_bucket IN (SELECT unnest($buckets::INTEGER[]))) AS earlier USING (product_id)
WHERE described.described_digest IS DISTINCT FROM earlier.described_digest;
