-- Prepares the tables that follow the sources. Most reviews stay as they are, so only the others are written.
-- DuckDB's own hash() gives equal values to texts that differ in a few places.
CREATE TEMPORARY MACRO review_hash(review) AS
    md5_number(json_array(
        review['product_id'], review['review_id'], review['title'], md5(review['text']), review['rating'],
        epoch_us(review['posted_at']), review['votes'], review['down_votes'], review['label'], review['split'],
        review['language'], review['verified'], review['reply']
    )::VARCHAR);

CREATE TEMPORARY TABLE stored_reviews AS
SELECT product_id, review_id, review_hash(reviews) AS row_hash FROM reviews;

CREATE TEMPORARY TABLE wanted_reviews (row_hash UHUGEINT);
CREATE TEMPORARY TABLE new_reviews AS FROM reviews LIMIT 0;

DELETE FROM products;
DELETE FROM photos;
