-- The flags of a product's reviews.
SELECT review_id, flag, evidence FROM review_flags WHERE product_id = $product ORDER BY review_id, flag;
