-- The arm of each product.
INSERT INTO product_arms BY NAME SELECT as_of, run_id, product_id, arm FROM incoming, this_run ORDER BY product_id;
