-- The touched products' long texts that a train product has too. One review often stands under several variants.
WITH learned AS (
    SELECT text_hash FROM shared_texts JOIN splits USING (product_id) WHERE unfit IS NULL AND coalesce(own_split, split) = 'train'
)
SELECT DISTINCT ledger_bucket AS for_bucket, text_hash
FROM shared_texts
SEMI JOIN touched USING (product_id)
SEMI JOIN learned USING (text_hash);
