-- The touched products' long texts that a train product has too. One review often stands under several variants.
WITH own AS (SELECT product_id, min(own_split) AS own_split FROM own_splits GROUP BY product_id),
learning AS (SELECT product_id FROM splits JOIN own USING (product_id) WHERE coalesce(own_split, split) = 'train'),
learned AS (SELECT text_hash FROM shared_texts SEMI JOIN learning USING (product_id) WHERE unfit IS NULL)
SELECT DISTINCT ledger_bucket AS for_bucket, text_hash
FROM shared_texts
SEMI JOIN touched USING (product_id)
SEMI JOIN learned USING (text_hash);
