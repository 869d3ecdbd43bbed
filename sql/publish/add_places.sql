-- The leading places of some products' pages.
INSERT INTO page_places BY NAME
SELECT as_of, run_id, incoming.* FROM incoming, this_run ORDER BY product_id, language NULLS FIRST, position;
