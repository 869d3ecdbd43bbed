-- The other products with a rejected row. Its reason may name a source that has gone.
SELECT DISTINCT product_id FROM earlier_remarks ANTI JOIN touched USING (product_id) WHERE kind = 'rejected';
