-- Most reviews of the changed products stay as they are, so only the others are written.
-- DuckDB's own hash() gives equal values to texts that differ in a few places.
CREATE TEMPORARY MACRO review_hash(review) AS
    md5_number(json_array(
        review['product_id'], review['review_id'], review['title'], md5(review['text']), review['rating'],
        epoch_us(review['posted_at']), review['votes'], review['down_votes'], review['label'], review['split'],
        review['language'], review['verified'], review['reply'], review['incentivized'], review['content_title'],
        review['content_text']
    )::VARCHAR);

CREATE TEMPORARY TABLE wanted_reviews (bucket INTEGER, place BIGINT, row_hash UHUGEINT);
CREATE TEMPORARY TABLE wanted_photos (product_id VARCHAR, review_id VARCHAR, position INTEGER, address VARCHAR);

DELETE FROM products WHERE product_id IN (FROM changed_products);
DELETE FROM stored_digests WHERE product_id IN (FROM changed_products);
INSERT INTO stored_digests BY NAME SELECT product_id, digest FROM catalogue_index SEMI JOIN changed_products USING (product_id);
