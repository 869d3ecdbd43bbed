-- The products that are judged again, for the bucket that judges each.
SELECT ledger_bucket AS for_bucket, ledger_bucket, product_id FROM touched;
