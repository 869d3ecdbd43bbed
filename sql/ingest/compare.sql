-- The rows of the ledgers that are replaced, and of those that replace them. `turn` tells the order of their sources.
CREATE VIEW both_rows AS
SELECT *, -1 AS sign FROM former_rows UNION ALL BY NAME SELECT *, 1 AS sign FROM fresh_rows;

-- Their products, and whether each one's rows differ between the two.
CREATE TABLE compared AS
SELECT ledger_bucket, product_id, sum(sign * hash(key, turn)::HUGEINT) <> 0 AS has_changed FROM both_rows GROUP BY ALL;
