-- Prepares the tables that follow the sources. Most reviews stay as they are, so only the others are written.
-- DuckDB's own hash() gives equal values to texts that differ in a few places.
CREATE TEMPORARY MACRO review_hash(product_id, review_id, title, text, rating, posted_at, votes, down_votes, label, split) AS
    md5_number(
        json_array(product_id, review_id, title, md5(text), rating, epoch_us(posted_at), votes, down_votes, label, split)::VARCHAR
    );

CREATE TEMPORARY TABLE stored_reviews AS
SELECT
    product_id,
    review_id,
    review_hash(product_id, review_id, title, text, rating, posted_at, votes, down_votes, label, split) AS row_hash
FROM reviews;

CREATE TEMPORARY TABLE wanted_reviews (row_hash UHUGEINT);
CREATE TEMPORARY TABLE new_reviews AS FROM reviews LIMIT 0;

DELETE FROM products;
DELETE FROM photos;
