-- Stands in for the table in a warehouse of format 6, which has never kept a control.
CREATE TEMPORARY TABLE IF NOT EXISTS product_arms (as_of DATE, run_id VARCHAR, product_id VARCHAR, arm VARCHAR);
