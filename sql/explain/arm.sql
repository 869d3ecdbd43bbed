-- A product's arm on a date that had a control.
SELECT arm FROM product_arms WHERE as_of = $as_of AND product_id = $product;
