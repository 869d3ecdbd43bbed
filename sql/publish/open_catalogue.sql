-- Prepares the tables that follow the sources. Most reviews stay as they are, so only the others are written.
CREATE TEMPORARY MACRO review_hash(product_id, review_id, title, text, rating, posted_at, votes, down_votes, label, split) AS
    hash(product_id, review_id, title, text, rating, posted_at, votes, down_votes, label::INTEGER, split);

CREATE TEMPORARY TABLE stored_reviews AS
SELECT review_hash(product_id, review_id, title, text, rating, posted_at, votes, down_votes, label, split) AS row_hash
FROM reviews;

CREATE TEMPORARY TABLE wanted_reviews (row_hash UBIGINT);

DELETE FROM products;
DELETE FROM photos;
