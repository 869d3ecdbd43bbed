-- A product's published reviews.
SELECT product_id, review_id, rating, posted_at, document_of(title, text) AS document, md5(document) AS wording
FROM reviews
WHERE product_id = $product;
