-- Every product that has a review or a row of its own.
SELECT product_id FROM verdicts WHERE reason IS NULL
UNION
SELECT product_id FROM product_rows WHERE problem IS NULL;
